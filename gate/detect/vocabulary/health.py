"""Health and the body."""

from gate.detect.vocabulary.entry import Entry, words

DISEASES = (
    "diabetes hypertension asthma epilepsy tuberculosis hepatitis malaria cancer dementia anemia leukemia "
    "pneumonia glaucoma migraine insomnia nausea vomiting diarrhea diarrhoea covid influenza measles "
    "chickenpox cholera dengue typhoid syphilis chlamydia gonorrhea autism adhd dyslexia ptsd schizophrenia "
    "alzheimer parkinson copd eczema psoriasis osteoporosis obesity cataract hernia ulcer tumor tumour "
    "jaundice edema oedema anaphylaxis concussion palpitation dizziness headache constipation incontinence "
    "malnutrition miscarriage stillbirth eclampsia suicide suicidal overdose"
)
# A general word after one of these is medical: heart_problems, breast_exam.
ORGANS = (
    "heart cardiac cardiovascular kidney renal liver lung pulmonary respiratory breast prostate thyroid "
    "abdomen abdominal pelvic rectal cervical uterine vaginal urinary urine bowel bladder gastrointestinal "
    "neurological musculoskeletal spinal knee chest throat fetal foetal sputum"
)

FREE_TEXT = (
    "note comment remark description summary details info information text narrative reason observation "
    "finding result assessment impression interpretation complaint history plan instruction directions "
    "reaction problem outcome explanation discussion body content detail allergen allergene substance issue "
    "aim goal advice recommendation conclusion course memo examination indication desc concern title "
    "document attachment feedback answer report transcript subject evolution progress prophylaxis precaution "
    "restriction limitation referral disposition follow_up cause specify synopsis opinion suggestion "
    "action_taken descrip descr strength barrier trigger response symptom need"
)

# A person's health, as forms and charts record it. Most have other senses too: a server's `temperature`.
_CLINICAL = (
    "drug dose dosage brand_name medicine med rx regimen sig treatment therapy procedure surgery operation "
    "condition injury disorder syndrome infection pain fever cough stroke seizure depression anxiety dx hx "
    "hpi ros objective exam evaluation investigation impairment intervention presentation onset lesion wound "
    "tooth teeth mood sleep appetite exercise weight height temperature temp pulse respiration resp bp hr rr "
    "spo sat saturation circumference circ cholesterol glucose sugar ldl hdl lmp value val_num val_alpha "
    "value_text value_numeric test_name vaccine cardiac hypothesis rxnorm snomed loinc vision hearing "
    "positive tested_positive test_positive vaccinated immunized drug_name medicine_name generic_name "
    "vaccine_name procedure_name condition_name test_result replacement repair transplant implant fracture "
    "bleeding swelling rash fatigue chills murmur reflex gait pallor stool parity para gestation trimester "
    "edd muac gcs oxygen insulin potassium sodium calcium albumin bilirubin urea platelet wbc rbc hb hgb hct "
    "esr crp psa tsh egfr inr cd_count nutrition mobility cognition habit lifestyle caffeine abuse "
    "risk_factor attack complication diag infection creat number_of_doses blood_donation"
)
# These tell of health when they are said of a person, even one who is no patient.
_OF_HEALTH = (
    "health health_status weight height cholesterol smoking tobacco alcohol diet dietary handicap "
    "handicapped vaccinated blood eye_color hair_color blind deaf wheelchair allergen eye_colour hair_colour "
    "distinguishing_marks tattoo btype"
)
# A word with one of these endings is an illness or an operation: arthritis, appendectomy.
MEDICAL_ENDINGS = (
    *("itis", "ectomy", "ostomy", "oplasty", "oscopy", "algia", "aemia", "cemia", "plegia"),
    *("opathy", "otherapy", "pnea", "pnoea", "cardia", "phagia", "rrhage", "openia", "cinoma"),
    *(
        "sarcoma",
        "phoma",
        "inuria",
        "aturia",
        "ysuria",
        "ocyte",
        "nophil",
        "rophil",
        "mycin",
        "cillin",
        "astatin",
        "paresis",
        "sclerosis",
    ),
    *(
        "stenosis",
        "fibrosis",
        "cirrhosis",
        "thrombosis",
        "acidosis",
        "psychosis",
        "necrosis",
        "rrhea",
        "rrhoea",
    ),
)
# And so is a long one that starts with one of these.
MEDICAL_STEMS = tuple(
    """
    cardio hepat nephr neurol neurop haem hemat hemog hemod hemor dermat gastroi gastroe gastros osteo
    pulmon oncolog thromb leuko leuco lymph dialys immunos immunog hyperglyc hypoglyc hyperten hypoten
    hyperthyr hypothyr bronch ophthal gynec gynaec obstet psychiat psychosoc anesth anaesth antibiot
    antidepress antiretro anticoag antiviral antipsych myocard cerebro carcino metasta arrhyth angiog angiop
    intubat laparo mammog colonos endoscop echocardio electrocardio spirom audiom tonsil periton pancrea
    ovarian placent menopaus menstru
    """.split()  # noqa: SIM905
)
# Words that no other trade uses.
TERMS = words(
    "urine urinary urea serum glucose insulin albumin ferritin bilirubin platelet troponin "
    "cortisol lipid lactate sputum faecal fecal saliva semen renal cardiac coronary aortic mitral arterial "
    "venous vascular catheter stent fistula pacemaker defibrillator transplant sepsis "
    "abscess cyst polyp lesion angina aneurysm embolism ischemic ischaemic infarction syncope vertigo "
    "tinnitus wheeze wheezing phlegm ascites cyanosis dehydration convulsion paralysis palsy amputation "
    "prosthesis gout lupus herpes rubella mumps polio pertussis tetanus diphtheria rabies leprosy ebola "
    "zika hpv hbv hcv hbsag mrsa bcg opioid opiate methadone buprenorphine naloxone cocaine heroin "
    "amphetamine cannabis marijuana nicotine aspirin ibuprofen paracetamol acetaminophen warfarin heparin "
    "metformin steroid analgesic analgesia sedation transfusion uterus cervix ovary fetus foetus amniotic "
    "postpartum antepartum caesarean cesarean abortion miscarriage gestation gestational contraception "
    "anorexia bulimia psychotic autistic ischemia malignancy malignant remission comorbid sbp dbp "
    "pmh medicinal psychological cerebral phenotype congenital vdrl perineum resprate heartrate phq"
)

# fmt: off
HEALTH = (
    Entry("medical_id", "medical",
          "local_patient_id mrn medical_record patient_number hospital_number chart_number uhid "
          "health_record_number"),
    Entry("health_id", "health",
          "nhs_number nhi medicare medicaid insurance_number health_insurance health_card "
          "insurance_policy_number insurance_member_id health_id_number health_plan_number health_number "
          "chi_number ohip abha_number insurance_card insurance_id_number insured_id_number sus_card",
          "nhs policy_number",
          "number member_number subscriber_number subscriber_id group_number policy", "insurance"),
    Entry("medical", "medical",
          "diagnosis diagnoses medication prescription allergy allergies icd medical_history "
          "medical_condition medical_note clinical_note blood_type blood_group rh_factor blood_pressure "
          "lab_result immunization vaccination chief_complaint presenting_complaint present_illness "
          "adverse_reaction side_effects discharge_summary treatment_plan doctor_note physician_note "
          "nursing_note family_history surgical_history cause_of_death reason_for_visit soap_note visit_note "
          "progress_note comorbidity comorbidities anamnesis prognosis chronic_condition chronic_disease "
          "chronic_illness existing_condition past_illness medical_info medical_information medical_details "
          "medical_issue medical_problem medical_alert health_issue health_problem health_history "
          "health_note health_concern social_history review_of_systems physical_exam physical_examination "
          "clinical_finding clinical_history vital_sign visit_reason admission_reason reason_for_admission "
          "procedure_code cpt_code mental_status mental_illness heart_disease heart_attack heart_surgery "
          "substance_abuse recreational_drug mammogram chemotherapy dialysis biopsy allergic "
          "diagnostic_impression allergy_restriction cause_death disabling_condition ectopic stillborn "
          "immunisation medicine_taken current_medicine medical_need medical_requirement medical_concern "
          "medical_treatment medical_certificate medical_report medical_reason medical_exemption sick_note "
          "heart_failure heart_condition chest_pain sore_throat shortness_of_breath difficulty_breathing "
          "loss_of_taste loss_of_smell hearing_loss hearing_impairment visual_impairment vision_impairment "
          "hearing_aid self_harm eating_disorder nature_of_injury injury_description body_part_injured "
          "hip_replacement contraception contraceptive contraindication epipen inhaler immunocompromised "
          "status_health disease_state injury_severity blood_loss underlying_condition preexisting_condition "
          "death_cause manner_of_death hospitalized hospitalised",
          "medical symptom type_of_death place_of_death ailment sickness subjective diabetic asthmatic "
          "epileptic hypertensive ecg ekg",
          "treatment condition procedure injury surgery therapy vaccine"),
    Entry("medical", "medical", "", f"{DISEASES} disease illness injury_type antenatal"),
    Entry("medical", "medical", "", owned="type status stage", owners="diseases"),
    Entry("medical", "medical", "", owned=f"{FREE_TEXT} {_CLINICAL}", owners="care"),
    Entry("medical", "medical", "", owned="name", owners="charted"),
    Entry("medical", "medical", "", owners="visits",
          owned="reason complaint finding treatment assessment examination bp pulse weight height "
          "temperature spo value_text value_numeric treatment_given"),
    Entry("health", "health",
          "disability disability_status health_condition mental_health health_file pregnancy hiv hiv_status "
          "systolic diastolic heart_rate hba glycemia blood_glucose blood_sugar dietary_requirement "
          "dietary_restriction special_needs special_education accessibility_needs viral_load creatinine "
          "haemoglobin hemoglobin triglycerides oxygen_saturation respiratory_rate smoking_status "
          "alcohol_consumption waist_circumference gestational_age menstrual_period pulse_rate "
          "body_temperature body_weight birth_weight head_circumference body_fat visual_acuity tobacco_use "
          "alcohol_use drug_use food_intolerance dietary_needs gravida apgar dietary_preference dietary_note "
          "special_diet food_restriction access_needs accessibility_requirement reasonable_adjustment "
          "special_accommodation learning_difficulty learning_difficulties special_educational_needs iep "
          "sped plan_of_care breastfeeding lactating menstruation last_menstrual weeks_pregnant "
          "menstrual_period_days body_mass_index body_height blood_oxygen blood_alcohol drug_test_result "
          "organ_donor vaccine_status covid_status wheelchair_user",
          "bmi pregnant smoker symptomatic lmp meds", _OF_HEALTH),
    Entry("health", "health", "", owned="impairment medicine meds sen diag dx", owners="filed"),
    Entry("health_id", "health", "",
          owned="hin phn insurance insurer insurance_id insurance_provider insurance_company",
          owners="filed"),
    Entry("npi", "npi", "npi dea_number"),
)

BIOMETRIC = (
    Entry("biometric", "biometric",
          "biometric voice_print face_print face_encoding face_embedding face_template iris_scan retina_scan "
          "fingerprint_template genotype karyotype", "dna", "fingerprint signature"),
)
# fmt: on
