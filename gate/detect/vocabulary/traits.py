"""Family, traits and circumstances."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
FAMILY = (
    Entry("next_of_kin", "next_of_kin", "next_of_kin", "spouse",
          "father mother guardian husband wife kin nok parent_contact"),
    Entry("emergency_contact", "emergency_contact", "emergency_contact"),
)

SENSITIVE = (
    Entry("ethnicity", "demographic",
          "ethnicity ethnic_group ethnic_origin ethnoracial racial is_hispanic indigenous_status hispanic "
          "african_american american_indian pacific_islander caste", "ethnic race", "asian latino",
          "persons"),
    Entry("belief", "demographic",
          "religion political_affiliation agama religious_affiliation political_party union_membership"),
    Entry("sexual_orientation", "demographic", "sexual_orientation sexuality"),
    Entry("criminal_record", "demographic", "criminal_record criminal_history"),
)

DEMOGRAPHICS = (
    Entry("gender", "gender",
          "gender pronoun sexo sexe geschlecht is_female is_male sex_at_birth jenis_kelamin genero cinsiyet "
          "geslacht", "sex"),
    Entry("nationality", "nationality", "nationality citizenship country_of_citizenship"),
    Entry("marital_status", "demographic", "marital marital_status civil_status veteran_status estado_civil",
          owned="married"),
    Entry("age", "demographic", "", owned="age edad idade"),
)
# fmt: on
