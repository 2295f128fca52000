"""The words that `names` knows. A phrase matches however it is spelt: birth_date, BirthDate, BIRTHDATE."""

from typing import NamedTuple


class Entry(NamedTuple):
    kind: str
    type: str
    anywhere: str  # counts beside any other word
    last: str = ""  # counts as the last word, unless it is said of a thing: `address`, not `bind_address`
    owned: str = ""  # counts only when said of one of `owners`: `customer.name`, not `product.name`
    owners: str = "people"


def _each(firsts: str, seconds: str) -> str:
    return " ".join(f"{first}_{second}" for first in firsts.split() for second in seconds.split())


# Where people have accounts. An id there names the person to anyone who can look it up.
_SERVICES = (
    "google facebook fb twitter github gitlab apple microsoft azure slack discord telegram linkedin okta "
    "auth cognito firebase oauth supabase keycloak stripe paypal braintree square gateway intercom steam "
    "kakao hubspot salesforce"
)
_FREE_TEXT = (
    "note comment remark description summary details info information text narrative reason observation "
    "finding result assessment impression interpretation complaint history plan instructions directions "
    "reaction problem outcome explanation discussion body content detail allergen allergene substance issue "
    "aim goal advice recommendation conclusion course memo examination indication desc concern title "
    "document attachment feedback answer report transcript"
)

# A person's health, as forms and charts record it. Most have other senses too: a server's `temperature`.
_CLINICAL = (
    "drug dose dosage brand_name medicine med rx regimen sig treatment therapy procedure surgery operation "
    "condition injury disorder syndrome infection pain fever cough stroke seizure depression anxiety dx hx "
    "hpi ros objective exam evaluation investigation impairment intervention presentation onset lesion wound "
    "tooth teeth mood sleep appetite exercise weight height temperature temp pulse respiration resp bp hr rr "
    "spo sat saturation circumference circ cholesterol glucose sugar ldl hdl lmp value val_num val_alpha "
    "value_text value_numeric test_name vaccine cardiac hypothesis rxnorm snomed loinc vision hearing"
)
# These tell of health when they are said of a person, even one who is no patient.
_OF_HEALTH = (
    "health health_status weight height cholesterol smoking tobacco alcohol diet dietary handicap "
    "handicapped vaccinated blood eye_color hair_color"
)
# A word with one of these endings is an illness or an operation: arthritis, appendectomy.
MEDICAL_ENDINGS = ("itis", "ectomy", "ostomy", "oplasty", "oscopy", "algia", "aemia", "cemia", "plegia")

# In a phrase of several words, each of these may be shortened: account_number is also acct_no.
ABBREVIATIONS = {
    "number": "no num nbr nr",
    "account": "acct acc ac",
    "address": "addr adr",
    "name": "nm",
    "date": "dt",
    "code": "cd",
    "license": "licence lic",
    "driver": "drivers drv",
    "insurance": "ins",
    "medical": "med",
    "emergency": "emerg emg",
    "registration": "reg",
    "security": "sec",
    "social": "soc",
    "group": "grp",
    "user": "usr",
    "history": "hist hx",
}

# (group, tier): entries. Phrases are separated by spaces, and their words by underscores.
# fmt: off
CATEGORIES = {
    ("Names", "elevated"): (
        Entry("first_name", "name", "first_name given_name fore_name christian_name name_first fname vorname "
              "prenom voornaam primer_nombre nombres", "other_name",
              "first given preferred"),
        Entry("middle_name", "name", "middle_name second_name additional_name mname patronymic name_middle",
              owned="middle"),
        Entry("last_name", "name", "last_name family_name surname maiden_name name_last lname nachname "
              "familienname apellido cognome sobrenome achternaam", owned="last family maiden"),
        Entry("full_name", "name", "legal_name preferred_name real_name birth_name nick_name name_on_card "
              "card_holder account_holder contact_person name_full name_on_account banking_name "
              "name_on_check account_title cc_owner card_owner nombre_completo nome_completo nama_lengkap",
              "full_name bill_to ship_to sold_to invoice_to bill_to_name ship_to_name invoice_to_name pay_to "
              "pay_to_name received_from_name comment_author attention attn beneficiary payee payer "
              "signed_by signatory",
              "name nm display_name displayed_name short_name sort_name public_name complete_name "
              "familiar_name nice_name alias nom nombre nome naam parent_name child_name calling_name "
              "phonetic_name furigana print_name printed_name chosen_name nama gecos"),
        Entry("full_name", "name", "", owned="from_name to_name", owners="messages"),
        Entry("full_name", "name", "", owned="name", owners="signed"),
        Entry("full_name", "name", "", owned="display_name", owners="accounts"),
        Entry("full_name", "name", "", owned="holder account_name", owners="payments"),
        Entry("initials", "name", "middle_initial", "initials"),
        Entry("salutation", "salutation", "salutation civility honorific title_of_courtesy name_prefix "
              "name_suffix"),
    ),
    ("Contact", "elevated"): (
        Entry("email", "email", "email email_address mail_address correo courriel",
              "mail bcc cc_list reply_to mail_from mail_to",
              "from to cc sender recipient receiver address from_field to_field envelope_from return_path",
              "messages"),
        Entry("email", "email", "", owned="email_id mail_id", owners="persons"),  # as they say in India
        Entry("phone", "phone", "phone telephone cell_phone msisdn mobile_number cell_number contact_number "
              "emergency_number sms_number fax landline whatsapp telefon telefono telefone celular telepon "
              "no_hp no_telp nomor_hp telefoon",
              "mobile gsm mob mob_number ph_no cellular tel telecom caller_id work_cell home_cell "
              "office_contact",
              "cell pager home_number office_number work_number alternate_number"),
        Entry("contact", "address", "", "contact_info contact_details contact_information vcard",
              "value contact url", "contacts"),
        Entry("contact", "address", "", owned="contact", owners="reached"),
        Entry("phone", "phone", "", owned="from to from_number to_number sender_number recipient_number "
              "caller callee", owners="calls"),
    ),
    ("Address & location", "standard"): (
        Entry("street", "address", "street address_line house_number po_box strasse direccion endereco "
              "indirizzo logradouro alamat domicilio calle bairro",
              "address addr adresse apartment place_of_residence",
              "line apt suite unit subunit building flat floor house box_number landmark content road door "
              "block unit_number area complement details text formatted", "addresses"),
        Entry("street", "address", "", owned="line_one line_two line_three", owners="places"),
        Entry("gps", "gps", "", owned="long", owners="places"),
        Entry("street", "address", "", owners="rides",
              owned=_each("pickup dropoff drop destination", "location point text")),
        Entry("postcode", "address", "post_code postal_code zip_code postleitzahl codigo_postal code_postal "
              "eircode kode_pos", "zip postal plz cep", "pin_code", "addresses"),
        Entry("postcode", "address", "", owned="pin_code"),  # in India
        Entry("street", "address", "", owned="apt house"),
        Entry("city", "address", "", "home_town delivery_city residence_location",
              "city town suburb village locality district neighborhood neighbourhood municipality place",
              "addresses"),
        Entry("city", "address", "", "address_location"),
        Entry("state", "address", "", "", "state province county region", "addresses"),
        Entry("country", "address", "", "", "country", "addresses"),
        Entry("gps", "gps", "latitude longitude geo_location lat_lng lat_lon lat_long coordinates_long "
              "geo_long gps_long",
              "gps gps_coordinates lat lng lon geohash", "coordinates coords location last_location "
              "last_known_location live_location geo residence"),
    ),
    ("Date of birth", "elevated"): (
        Entry("dob", "dob", "dob date_of_birth birth_date birth_day date_birth born_on born_at birth_year "
              "year_of_birth birth_month birth_time geburtsdatum fecha_nacimiento fecha_de_nacimiento "
              "date_naissance date_de_naissance data_nascimento data_de_nascimento geboortedatum "
              "data_di_nascita tanggal_lahir tgl_lahir nascimento nacimiento naissance birth_month_year",
              "birth born bday bdate yob"),
        Entry("death_date", "dob", "date_of_death death_date deceased_date deceased_date_time died_on "
              "deceased_time time_of_death", "dod"),
    ),
    ("Location of birth", "elevated"): (
        Entry("birthplace", "lob", "birth_place place_of_birth birth_city birth_country city_of_birth "
              "country_of_birth birth_location birth_state birth_town state_of_birth native_place "
              "tempat_lahir lieu_naissance lieu_de_naissance lugar_nacimiento geburtsort location_of_birth"),
    ),
    ("Government IDs", "critical"): (
        Entry("ssn", "ssn", "ssn social_security social_number soc_sec itin ss_number", owned="ss"),
        Entry("tax_id", "tax_id", "tax_id tax_number tax_file_number taxpayer_id tax_identification "
              "tax_identifier tfn ird_number vat_number vat_id steuer_id codice_fiscale fiscal_code cpf",
              "tin ein abn ird utr nif cnpj"),
        Entry("national_id", "national_id", "national_id national_identifier national_identity nino "
              "national_number national_insurance ni_number social_insurance aadhaar aadhar nric "
              "personnummer pesel curp government_id gov_id id_card identity_card identity_number citizen_id "
              "voter_id personal_id identity_document pps_number nat_id cnic hkid emirates_id cedula adhar "
              "iqama mykad civil_id id_proof_number nic_number birth_certificate nid_number",
              "sin nin dni nie bsn cpr hetu",
              "id_number identification document_number nic nik other_id id_proof personal_number "
              "personal_code national_code ic_number nrc rut rg bvn uan"),
        Entry("national_id", "national_id", "", owned="number code value identifier document_key",
              owners="papers"),
        Entry("photo", "national_id", "", "id_document_url id_document_path id_scan ktp", "document front "
              "back scan utility_bill proof", "checks"),
        Entry("national_id", "national_id", "", owned="id_number document_number", owners="checks"),
        Entry("passport", "passport", "passport passport_id"),
        Entry("license", "license", "driver_license driving_license dl_number", "license_number",
              "license licence"),
        Entry("visa", "visa", "visa_number", owned="visa"),
        Entry("resident_id", "resident_id", "resident_id resident_number residence_permit work_permit "
              "green_card"),
        Entry("immigration_id", "immigration_id", "immigration_id immigration_number immigration_status "
              "residency_status visa_status alien_number alien_registration"),
        Entry("vehicle", "license", "license_plate number_plate plate_number vehicle_number "
              "vehicle_registration vehicle_plate car_plate car_number", "vin placa",
              "number plate registration_number chassis_number", "vehicles"),
    ),
    ("Financial", "critical"): (
        Entry("credit_card", "credit_card", "credit_card debit_card card_number cc_number", "pan",
              "number last last_four last_digits", "cards"),
        Entry("credit_card", "credit_card", "", owned="last last_four last_digits", owners="charges"),
        Entry("cvv", "cvv", "cvv cvc card_verification", "security_code"),
        Entry("card_expiry", "expiry", "", "", "expiry expiration exp exp_month exp_year expiry_date expires "
              "expiry_month expiry_year expiration_date expiration_month expiration_year exp_date", "cards"),
        Entry("bank_account", "bank_account", "bank_account account_number bban clabe kontonummer "
              "bank_details bank_info bank_information bank_number society_roll_number"),
        Entry("bank_account", "bank_account", "", owned="account", owners="payments"),
        Entry("routing_number", "bank_account", "routing_number sort_code bank_code transit_number", "bsb "
              "aba ifsc"),
        Entry("iban", "iban", "iban"),
        Entry("swift", "swift", "swift_code swift_bic", "bic swift"),
        Entry("credit_score", "financial", "credit_score fico cibil_score net_worth"),
        Entry("wallet", "financial", "wallet_address bitcoin_address btc_address upi_id pix_key "
              "paypal_account alipay_account"),
    ),
    ("Health & medical", "critical"): (
        Entry("medical_id", "medical", "mrn medical_record patient_number hospital_number chart_number uhid"),
        Entry("health_id", "health", "nhs_number nhi medicare medicaid insurance_number health_insurance "
              "health_card insurance_policy_number insurance_member_id health_id_number", "nhs policy_number",
              "number member_number subscriber_number subscriber_id", "insurance"),
        Entry("medical", "medical", "diagnosis diagnoses medication prescription allergy allergies icd "
              "medical_history medical_condition medical_note clinical_note blood_type blood_group rh_factor "
              "blood_pressure lab_result immunization vaccination chief_complaint presenting_complaint "
              "present_illness adverse_reaction side_effects discharge_summary treatment_plan doctor_note "
              "physician_note nursing_note family_history surgical_history cause_of_death reason_for_visit "
              "soap_note visit_note progress_note comorbidity comorbidities anamnesis prognosis "
              "chronic_condition chronic_disease chronic_illness existing_condition past_illness "
              "medical_info medical_information medical_details medical_issue medical_problem medical_alert "
              "health_issue health_problem health_history health_note health_concern social_history "
              "review_of_systems physical_exam physical_examination clinical_finding clinical_history "
              "vital_sign visit_reason admission_reason reason_for_admission procedure_code cpt_code "
              "mental_status mental_illness heart_disease heart_attack heart_surgery substance_abuse "
              "recreational_drug mammogram chemotherapy dialysis biopsy allergic diagnostic_impression "
              "allergy_restriction",
              "medical symptom illness type_of_death place_of_death diabetes hypertension asthma epilepsy "
              "tuberculosis hepatitis malaria disease ailment sickness subjective cancer diabetic dementia "
              "anemia leukemia pneumonia glaucoma migraine insomnia nausea vomiting diarrhea ecg ekg",
              "treatment condition procedure injury surgery therapy vaccine"),
        Entry("medical", "medical", "", owned=f"{_FREE_TEXT} {_CLINICAL}", owners="care"),
        Entry("medical", "medical", "", owned="name", owners="charted"),
        Entry("medical", "medical", "", owners="visits",
              owned="reason complaint finding treatment assessment examination bp pulse weight height"),
        Entry("health", "health", "disability disability_status health_condition mental_health health_file "
              "pregnancy hiv hiv_status systolic diastolic heart_rate hba glycemia blood_glucose blood_sugar "
              "dietary_requirements dietary_restriction special_needs special_education accessibility_needs "
              "viral_load creatinine haemoglobin hemoglobin triglycerides oxygen_saturation respiratory_rate "
              "smoking_status alcohol_consumption waist_circumference gestational_age menstrual_period "
              "pulse_rate body_temperature body_weight birth_weight head_circumference body_fat "
              "visual_acuity tobacco_use alcohol_use drug_use food_intolerance dietary_needs gravida apgar",
              "bmi pregnant smoker symptomatic", _OF_HEALTH),
        Entry("npi", "npi", "npi dea_number"),
    ),
    ("Biometric", "critical"): (
        Entry("biometric", "biometric", "biometric voice_print face_print face_encoding face_embedding "
              "face_template iris_scan retina_scan fingerprint_template genotype karyotype", "dna",
              "fingerprint signature"),
    ),
    ("Credentials", "critical"): (
        Entry("password", "password", "password passwd pass_phrase passcode passwort security_answer "
              "secret_answer recovery_code backup_code", "pwd pin otp db_pass", "pass pw salt"),
        Entry("auth_token", "auth_token", "api_key secret_key private_key access_key signing_key auth_key "
              "encryption_key license_key session_key client_secret access_token refresh_token auth_token "
              "api_token id_token session_token secret_token access_key_id activation_key confirmation_key "
              "feed_key reset_key verification_code reset_code otp_code",
              "token secret jwt bearer authorization cookie credential"),
        Entry("auth_token", "auth_token", "", owned="tokens", owners="logins"),  # otherwise a count
        Entry("auth_token", "auth_token", "", owned="key value code hash digest seed", owners="secrets"),
    ),
    ("Employment", "elevated"): (
        Entry("salary", "salary", "salary salaries wage gross_pay net_pay base_pay pay_rate annual_income "
              "wage_rate salary_rate monthly_income household_income basic_pay take_home_pay overtime_pay "
              "salario gehalt salaire", "compensation income",
              "pay bonus earnings hourly_rate ctc stipend"),
        Entry("salary", "salary", "", owners="pay",
              owned="amount gross net basic pay allowance deduction bonus commission overtime earnings tax "
              "pension incentive arrears hra"),
        Entry("salary", "salary", "", owned="daily_rate allowance", owners="workers"),
        Entry("job_title", "job_title", "job_title occupation profession jabatan pekerjaan profissao "
              "ocupacion", owned="title designation job",
              owners="persons"),
        Entry("job_title", "job_title", "", owned="position", owners="workers"),  # elsewhere a sort order
        Entry("employer", "employer", "", "employer employer_name workplace place_of_work",
              "company company_name"),
        Entry("photo", "id", "", owned="cv resume curriculum_vitae cover_letter", owners="workers"),
        Entry("staff_number", "id", "employee_number staff_number student_number badge_number payroll_number "
              "matriculation_number prisoner_number inmate_number pension_number pf_number epf_number "
              "esi_number membership_number"),
    ),
    ("Family & relationships", "elevated"): (
        Entry("next_of_kin", "next_of_kin", "next_of_kin", "spouse",
              "father mother guardian husband wife kin nok parent_contact"),
        Entry("emergency_contact", "emergency_contact", "emergency_contact"),
    ),
    ("Sensitive traits", "critical"): (
        Entry("ethnicity", "demographic", "ethnicity ethnic_group ethnic_origin ethnoracial racial "
              "is_hispanic indigenous_status hispanic african_american american_indian pacific_islander "
              "caste",
              "ethnic race", "asian latino", "persons"),
        Entry("belief", "demographic", "religion political_affiliation agama religious_affiliation "
              "political_party union_membership"),
        Entry("sexual_orientation", "demographic", "sexual_orientation sexuality"),
        Entry("criminal_record", "demographic", "criminal_record criminal_history"),
    ),
    ("Demographics", "standard"): (
        Entry("gender", "gender", "gender pronoun sexo sexe geschlecht is_female is_male sex_at_birth "
              "jenis_kelamin genero cinsiyet geslacht", "sex"),
        Entry("nationality", "nationality", "nationality citizenship country_of_citizenship"),
        Entry("marital_status", "demographic", "marital marital_status civil_status veteran_status "
              "estado_civil", owned="married"),
        Entry("age", "demographic", "", owned="age edad idade"),
    ),
    ("Online & technical", "standard"): (
        Entry("username", "username", "user_name login_name screen_name",
              "host_user smtp_user imap_user remote_user", "login login_id handle nick db_user"),
        Entry("social_profile", "username", "", "twitter facebook linkedin instagram skype telegram",
              "website homepage www blog github mastodon discord youtube tiktok snapchat pinterest wechat "
              "jabber xmpp icq bluesky qq weibo viber venmo social_link social_media social_profile "
              "profile_url discord_tag identity_url yahoo msn twitch reddit"),
        Entry("social_profile", "username", "", owned=_each(_SERVICES, "profile handle"), owners="persons"),
        Entry("account_id", "id", "", "openid orcid social_id provider_uid oauth_id oauth_uid sso_id saml_id "
              "ldap_dn ldap_path external_user_id clerk_user_id external_customer_id remote_user_id "
              "provider_user_id provider_account_id federated_user_id extern_uid payer_id "
              "auth_backend_identifier"),
        Entry("account_id", "id", "", owned="uid subject sub external_id remote_id", owners="identities"),
        Entry("account_id", "id", "", owned=_each(_SERVICES, "id uid") + " external_identifier",
              owners="persons"),
        Entry("account_id", "id", "", _each(_SERVICES, "user_id customer_id")),
        Entry("ip", "ip", "ip_address ipv_address remote_address forwarded_for reg_ip", "ip ipv client_addr"),
        Entry("mac_address", "mac_address", "mac_address"),
        Entry("device_id", "id", "imei imsi idfa udid advertising_id device_fingerprint"),
        # Postgres keeps samples of every column in pg_stats.
        Entry("sample", "cell", "most_common_val most_common_elems histogram_bounds stavalues"),
        Entry("photo", "photo", "avatar profile_picture profile_photo profile_image profile_pic headshot "
              "gravatar_id profile_img id_front id_back selfie", "gravatar", "image img thumbnail image_file "
              "signature_image"),
        Entry("photo", "photo", "", owned="photo photo_file foto picture picture_file portrait pic "
              "photograph", owners="pictured"),
    ),
}
# fmt: on

# The placeholder types that can be exempted. A `cell` may be of any type, so it is not one of them.
TYPES = sorted({entry.type for entries in CATEGORIES.values() for entry in entries} - {"cell"})


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _joined(firsts: str, seconds: str) -> frozenset[str]:
    return _words(_each(firsts, seconds).replace("_", ""))


_PERSONS = _words(
    "person people persons individual human user appuser customer cust client member employee emp staff "
    "patient contact student teacher instructor author owner manager supervisor applicant candidate guest "
    "passenger traveler traveller buyer seller payer payee sender recipient receiver beneficiary holder "
    "borrower guarantor signer signatory subscriber donor volunteer attendee participant visitor resident "
    "citizen voter lead prospect doctor physician nurse practitioner driver rider courier actor player "
    "mother father spouse wife husband guardian kin dependent sibling friend witness insured claimant "
    "landlord assignee reporter reviewer committer creator approver requester salesperson rep profile "
    "personal personnel cardholder invitee referrer partner kunde cliente usuario utilisateur speaker "
    "presenter submitter commenter contributor moderator interviewer interviewee respondent requestor "
    "registrant purchaser shopper renter lessee debtor creditor lender investor shareholder founder director "
    "officer inspector auditor adviser advisor consultant contractor freelancer technician mechanic cashier "
    "clerk secretary assistant accountant attorney lawyer plaintiff defendant complainant victim suspect "
    "offender inmate pupil learner trainee trainer tutor mentor mentee coach athlete referee professor "
    "lecturer researcher investigator alumnus alumni surgeon dentist therapist clinician pharmacist midwife "
    "prescriber caregiver carer insuree policyholder nominee trustee relative colleague coworker supporter "
    "petitioner caller addressee consignee occupant homeowner chairperson your judge youth originator "
    "remitter depositor payor cosigner coapplicant daughter grandparent bride heir decedent jobseeker "
    "apprentice recruiter patron librarian receptionist counselor counsellor psychologist psychiatrist "
    "radiologist paramedic caseworker photographer journalist honoree nominator panelist organizer organiser "
    "facilitator informant assessor examiner teammate collaborator counterparty dependant grandmother "
    "grandfather stepmother stepfather fiance widow caretaker custodian conservator grantor settlor "
    "annuitant cosignatory coborrower obligor mortgagor lessor leaseholder roommate housemate lodger alumna "
    "graduate scholar undergraduate headteacher headmaster dean invigilator proctor chaperone nanny "
    "babysitter veterinarian vet pediatrician anesthetist anaesthetist anesthesiologist pathologist "
    "physiotherapist optometrist dietitian nutritionist hygienist phlebotomist solicitor barrister paralegal "
    "prosecutor magistrate notary juror appellant litigant detainee prisoner arrestee perpetrator survivor "
    "refugee migrant constituent councillor councilor legislator politician senator elector parishioner "
    "pastor priest congregant underwriter adjuster appraiser surveyor realtor salesman teller bookkeeper "
    "treasurer chairman ceo foreman stylist barber chauffeur deliveryman consignor bidder backer pledger "
    "entrant contestant enrollee retiree pensioner appraisee awardee grantee endorser enquirer inquirer pax "
    "booker taxpayer adopter educator representative responsible householder"
)
# No person, but a `name` in one of these is a person's.
_ABOUT_SOMEONE = _words(
    "bill billing ship shipping address card by name party admin waitinglist waitlist enquiry inquiry signup "
    "reservation invitation rsvp participation contactmessage contactsubmission contactform contactrequest "
    "contactinformation coordinator delegate son brother sister baby infant kid intern pilot captain mailing "
    "emergency nok dr usr jobapplication jobapplicant contactus personalinformation donation household "
    "invitationrequest accessrequest demorequest quoterequest booking nextofkin demographic delivery "
    "registration leader"
)
# Forms that someone fills in about themselves. Alone, an application or a registration may be a program's.
_FORMS_OF_SOMEONE = _joined(
    "student member membership patient volunteer employee employment candidate career loan credit mortgage "
    "rental visa scholarship admission event course",
    "application admission enrollment enrolment onboarding",
) | _joined("account callback contact appointment membership signup", "request")
_ADDRESSES = _words("address addr adr home residence residential mailing postal bill billing ship shipping")

OWNERS = {
    "persons": _PERSONS | _words("address addr name"),  # whose title is Dr or Director
    "people": _PERSONS | _ABOUT_SOMEONE | _FORMS_OF_SOMEONE,
    "accounts": _words("account identity membership"),  # whose `name` may be a firm's
    # Not in any record that looks like a person's, where `contact` is as often the way to reach them.
    "reached": _PERSONS - {"person"},
    "workers": _words("employee emp staff personnel person applicant candidate contact lead")
    | _FORMS_OF_SOMEONE,
    # The `name` in one of these is the writer's.
    "signed": _words("testimonial feedback guestbook formsubmission comment review"),
    "addresses": _ADDRESSES,
    "places": _ADDRESSES | {"location"},
    "calls": _words("sms smslog call calllog voicemail textmessage smsmessage"),
    "cards": _words("card cc creditcard paymentmethod pm"),
    "charges": _words("payment charge"),
    "logins": _words("user account device push oauth auth") | {""},
    "messages": _words(
        "email mail sent delivered emaillog maillog emailmessage mailqueue inbox outbox emailqueue"
    ),
    "contacts": _words(
        "contactmechanism contactmethod contactpoint contactdetail contactinfo contactchannel tocontact"
    ),
    "papers": _words(
        "passport identification identitydocument iddocument clientidentifier patientidentifier"
    ),
    # A list of drugs is a catalogue, but a patient's is not.
    "charted": _joined(
        "patient prescription prescribed",
        "drug medicine medication item allergy condition diagnosis problem procedure vaccine symptom",
    ),
    "checks": _words("kyc identityverification idverification"),
    "rides": _words("ride riderequest trip booking delivery"),
    "vehicles": _words("vehicle car truck"),
    "visits": _words("visit appointment admission"),
    "pay": _words("salary payslip paycheck paystub payroll"),
    "payments": _words("directdebit directdeposit bank iban sepa mandate payout withdrawal"),
    "insurance": _words("insurance coverage"),
    "secrets": _words(
        "token tokens secret apikey otp totp hotp totpdevice recoverycode backupcode emailconfirmation "
        "invitation invite passwordreset emailverification oauthgrant accessgrant magiclink"
    ),
    "identities": _words(
        "identity socialaccount socialauth authentication oauthaccount externalaccount sso signon openid"
    ),
    "pictured": _PERSONS - {"your"},
    "care": _words(
        "patient clinical medical diagnosis diagnostic prescription medication allergy allergies diagnoses "
        "consultation soapnote visitnote progressnote symptom vaccination immunization encounter triage "
        "treatment therapy surgery vital labtest labresult antimicrobial labreport bloodresult bloodtest "
        "healthissue healthrecord healthhistory healthcondition hospitalization hospitalisation inpatient "
        "outpatient adverseevent deathreport physicalexam antenatal dental nursing radiology pathology "
        "injury illness careplan dosage bodyweight bodytemperature bloodpressure weightentry weightlog hba "
        "ehr anamnesis checkup dischargesummary laborder labrequest healthprofile healthassessment "
        "healthscreening healthdata healthmetric psychiatric counseling counselling pregnancy maternity "
        "obstetric ophthalmology nursenote doctornote casesheet opd ipd disability familyhistory "
        "socialhistory anamnestic"
    ),
}

# These owners count anywhere in a table's name: patient_evaluations.notes, member_photos.photo.
THROUGHOUT = ("care", "checks", "pay", "pictured")
# Every table in a schema of one of these names is about care.
CARE_SCHEMAS = _words("clin clinical medical ehr emr")
# These owners may also come last: name_father, city_billing, reason_for_encounter.
TRAILING_OWNERS = _PERSONS | _ADDRESSES | OWNERS["care"]
# These are told at the end of a run-together name even after a word that is not known: queuedmail.
SUBJECTS = _words(
    "employee staff patient student customer member person contact user address mail profile participant "
    "attendee party token testimonial feedback"
)

# In a table that is called after personal data, one of these is that data: phone_numbers.number.
SUMS = _words("amount rate")  # these only of pay
GENERAL = SUMS | _words("number no value identifier hash digest")
# But a table of these is a list to choose from.
CHOICES = _words(
    "gender nationality marital_status ethnicity belief job_title employer salutation medical health"
)

# The type or status of one of these kinds is the fact itself: disability_type, citizenship_status.
GRADED = _words("health ethnicity belief gender nationality sexual_orientation criminal_record")
GRADES = _words("type kind category class status")

# A column called by one of these may hold someone's name, though as often an id: manager, created_by.
ROLES = _PERSONS - _words("profile personal driver your relative assistant") | {"by"}
# Before `by`, these make it a clause of a query and not a person.
ARRANGING = _words("sort sorted order group grouped filter partition partitioned multiply divide")
# After `user`, these name whoever did it to the row: user_created.
DEEDS = _words("created modified updated changed deleted approved")
# A table that ends in one of these lists kinds of thing, and says nothing of anyone.
LOOKUPS = _words("type category template setting config code unit route schedule definition")
# Not user or owner, whose ids also lead the rows of things that they have.
LISTED_PEOPLE = _words("employee emp staff patient student customer member person contact")

# Words that make an ambiguous word technical: bind_address, page_token, repository.full_name.
THINGS = _words(
    "bind listen listener listening server host socket memory mem base virtual start end return load proxy "
    "gateway broker service node cluster contract pod network interface endpoint upstream backend pointer "
    "symbol register page next prev previous continuation pagination sync cursor input output prompt "
    "completion total max min cached cache reasoning idempotency lexer repo repository package module class "
    "file archive gpio avg version product usage web mass language consistency concurrency lock per"
)
NAMED_THINGS = _words(
    "city town county state province region country timezone brand product font color colour"
)
# These have an email or a phone as a person does.
FIRMS = _words(
    "company organization organisation org enterprise business firm agency institution tenant supplier "
    "vendor manufacturer merchant store shop restaurant hotel branch office department site venue location "
    "warehouse school university clinic hospital pharmacy group team"
)
OF_GOODS = _words("sku price isbn upc barcode stock")
# As a parent these wrap any data at all, so they say nothing about what is under them.
ENVELOPES = _words(
    "page next prev previous continuation pagination sync cursor input output prompt completion cached cache "
    "node return load start end base total max min version archive web usage per"
)

# A name that starts with one of these is a flag or a count.
FLAGS = _words(
    "is has have can cannot must should allow allows show hide use uses enable disable require requires need "
    "needs send include accept accepts receive wants num count n nb total no non force notify max min with "
    "without provide requesting"
)
# These flags say what someone is or has, and not what to do.
HAVING = _words("is has have")
# These make a flag in the middle of a name too: user_has_password.
ASKING = HAVING | _words("allow hide require enable disable reject ignore include")
# Before `by` or `via`, these make a setting of a way to reach someone: reachable_by_email.
REACHING = _words("reachable contact contactable notify notification remind reminder subscribe")
CHANNELS = _words("email mail phone mobile fax whatsapp telegram")  # as in alerts_via_email

# After a telling phrase, these say that the column is about the data and does not hold it.
ABOUT = _words(
    "id uuid guid fk pk sk key count cnt total type kind category class status state flag enum verified "
    "confirmed validated valid invalid enabled disabled required allowed visible visibility public opt optin "
    "optout consent consented mandatory match subscribed sent date time timestamp ts updated changed created "
    "modified expires expired expiry expiration ttl length len size format template subject campaign "
    "provider method policy setting preference frequency notification promotion attempts limit usage used "
    "brand network issuer response check error regex pattern label field column index strength algorithm "
    "algo version source bounced domain mode style config scope model service server host port queue set "
    "present exists score rate remaining interval timeout days unit currency call ms slug title backend "
    "folder dir ssl tls warning sequence per when layout theme placeholder prompt reminder alert option "
    "component cycle period discount quota restriction fee width color"
)

TIMES = _words("at on")  # only as the last word: email_checked_at, but phone_at_work
KEPT_ON = _words("file card record account order invoice")  # email_on_file is data; email_on_reply, a setting
CLAUSE_WORDS = _words("is send if")  # email_send_reminders, phone_is_mobile
PERIODS = _words("date time start end stop")  # before a clinical word: start_treatment
ABOUT_SECRETS = _words("name path file ref arn fingerprint thumbprint")

# After a telling phrase, these leave its meaning alone.
NEUTRAL = _words(
    "number num no nr nbr code cd value val text txt str string raw plain full hash hashed digest encrypted "
    "enc normalized normalised formatted canonical lower old new primary secondary alt home work list json "
    "data info details url uri path line name amount usd handle v one two ext extension plus cached part "
    "thumbnail"
)

# These tell one version of a value from another, and so own nothing: users.former_name, name_en.
VARIANTS = _words(
    "other former previous original preferred alternate alternative additional short long local native "
    "private official known maiden married english latin common current present permanent en ar kana social "
    "small medium large bn hi zh cn ja ko th ru fr es arabic chinese hindi kanji romaji"
)
# How a value is stored or measured: diabetes_boolean, weight_kg.
_UNITS = _words(
    "boolean bool yn ciphertext cents years kg kgs lb lbs cm ft inches mmhg bpm celsius monthly annual yearly"
)
NEUTRAL_OR_VARIANT = NEUTRAL | VARIANTS | _UNITS

BESIDE_A_HEADING = NEUTRAL | OWNERS["people"] | _words("account mobile cell")

# These say nothing about a table's subject: customers_archive is about customers.
TABLE_ENDINGS = NEUTRAL | _words(
    "information archive backup bak copy history master mst mstr temp archived basic dim view vw tbl table "
    "tmp staging export record account detail entry"
)

# Known only so that run-together names are cut in the right place, or not at all.
GLUE = _words(
    "superuser of log message queue outgoing incoming office business company order invoice payment reset "
    "sales skip strip bypass archivos microphone headphone earphone smartphone iphone saxophone pro perso "
    "biz topic picks voicemail callback"
)
