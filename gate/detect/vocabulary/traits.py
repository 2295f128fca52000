"""Family, traits and circumstances."""

from gate.detect.vocabulary.entry import Entry, each

# fmt: off
FAMILY = (
    Entry("next_of_kin", "next_of_kin", "next_of_kin next_kin", "spouse",
          "father mother guardian husband wife kin nok parent_contact godparent godfather godmother nominee"),
    Entry("emergency_contact", "emergency_contact",
          "emergency_contact ice_contact emergency_person emergency_name"),
)

SENSITIVE = (
    Entry("ethnicity", "demographic",
          "ethnicity ethnic_group ethnic_origin ethnic_background ethnoracial racial is_hispanic "
          "indigenous_status hispanic african_american american_indian pacific_islander caste alaska_native "
          "native_hawaiian native_american aboriginal torres_strait tribal_affiliation skin_color "
          "skin_colour",
          "ethnic race", "asian latino latinx indigenous tribe ancestry minority",
          "persons"),
    Entry("belief", "demographic",
          "religion political_affiliation religious_affiliation political_party union_membership "
          "religious_belief religious_preference political_view party_affiliation trade_union baptized "
          "baptised", owned="faith denomination creed church"),
    Entry("sexual_orientation", "demographic",
          "sexual_orientation sexuality sexual_preference lgbt lgbtq transgender"),
    Entry("criminal_record", "demographic",
          "criminal_record criminal_history criminal_conviction criminal_background prior_conviction felony "
          "incarcerated incarceration sex_offender arrest_record dbs_number police_check"),
    Entry("criminal_record", "demographic", "", owned="conviction offence offense probation_status parole",
          owners="filed"),
)

DEMOGRAPHICS = (
    Entry("gender", "gender", "gender pronoun is_female is_male sex_at_birth", "sex"),
    Entry("nationality", "nationality",
          "nationality citizenship country_of_citizenship national_origin us_citizen native_language "
          "mother_tongue home_language first_language spoken_language language_spoken language_at_home"),
    Entry("nationality", "nationality", "",
          owned="language country_of_origin citizen english_learner ell esl english_proficiency lep",
          owners="filed"),
    Entry("marital_status", "demographic",
          "marital marital_status civil_status veteran_status wedlock family_situation",
          "divorced widowed", "married separated relationship_status veteran unemployed refugee"),
    # These, like a marital status, are one of a few labels.
    Entry("marital_status", "demographic",
          "housing_status military_status military_service filing_status living_situation living_arrangement "
          "homeless homelessness education_level highest_education edu_level level_of_education "
          "educational_attainment free_lunch reduced_lunch free_school_meals foster_care domestic_violence "
          "domestic_abuse food_stamps socioeconomic", "kinship"),
    Entry("marital_status", "demographic", "",
          owned="migrant employed employment_status military migrant_worker retired education",
          owners="filed"),
    Entry("marital_status", "demographic", "", owned="relationship relation relationship_type", owners="kin"),
    Entry("marital_status", "demographic",
          each("relationship_to relation_to", "patient student child applicant employee client insured")),
    Entry("age", "demographic", "", owned="age age_range age_group age_band"),
)
# fmt: on
