"""Names and births."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
NAMES = (
    Entry("first_name", "name",
          "first_name given_name fore_name christian_name name_first fname vorname prenom voornaam "
          "primer_nombre nombres", "other_name", "first given preferred"),
    Entry("middle_name", "name", "middle_name second_name additional_name mname patronymic name_middle",
          owned="middle"),
    Entry("last_name", "name",
          "last_name family_name surname maiden_name name_last lname nachname familienname apellido cognome "
          "sobrenome achternaam", owned="last family maiden"),
    Entry("full_name", "name",
          "legal_name preferred_name real_name birth_name nick_name name_on_card card_holder account_holder "
          "contact_person name_full name_on_account banking_name name_on_check account_title cc_owner "
          "card_owner nombre_completo nome_completo nama_lengkap",
          "full_name bill_to ship_to sold_to invoice_to bill_to_name ship_to_name invoice_to_name pay_to "
          "pay_to_name received_from_name comment_author attention attn beneficiary payee payer signed_by "
          "signatory",
          "name nm display_name displayed_name short_name sort_name public_name complete_name familiar_name "
          "nice_name alias nom nombre nome naam parent_name child_name calling_name phonetic_name furigana "
          "print_name printed_name chosen_name nama gecos"),
    Entry("full_name", "name", "", owned="from_name to_name", owners="messages"),
    Entry("full_name", "name", "", owned="name", owners="signed"),
    Entry("full_name", "name", "", owned="display_name", owners="accounts"),
    Entry("full_name", "name", "", owned="holder account_name", owners="payments"),
    Entry("initials", "name", "middle_initial", "initials"),
    Entry("salutation", "salutation",
          "salutation civility honorific title_of_courtesy name_prefix name_suffix"),
)

BIRTH = (
    Entry("dob", "dob",
          "dob date_of_birth birth_date birth_day date_birth born_on born_at birth_year year_of_birth "
          "birth_month birth_time geburtsdatum fecha_nacimiento fecha_de_nacimiento date_naissance "
          "date_de_naissance data_nascimento data_de_nascimento geboortedatum data_di_nascita tanggal_lahir "
          "tgl_lahir nascimento nacimiento naissance birth_month_year",
          "birth born bday bdate yob"),
    Entry("death_date", "dob",
          "date_of_death death_date deceased_date deceased_date_time died_on deceased_time time_of_death",
          "dod"),
)

BIRTHPLACE = (
    Entry("birthplace", "lob",
          "birth_place place_of_birth birth_city birth_country city_of_birth country_of_birth "
          "birth_location birth_state birth_town state_of_birth native_place tempat_lahir lieu_naissance "
          "lieu_de_naissance lugar_nacimiento geburtsort location_of_birth"),
)
# fmt: on
