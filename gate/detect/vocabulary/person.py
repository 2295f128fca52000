"""Names and births."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
NAMES = (
    Entry("first_name", "name",
          "first_name given_name fore_name christian_name name_first fname frst_name firstn name_given "
          "nombres", "other_name", "first given preferred"),
    Entry("middle_name", "name", "middle_name second_name additional_name mname patronymic name_middle",
          owned="middle"),
    Entry("last_name", "name",
          "last_name family_name surname maiden_name name_last lname lst_name name_family married_name "
          "paternal_name maternal_name", owned="last family maiden sname"),
    Entry("full_name", "name",
          "legal_name preferred_name real_name birth_name nick_name name_on_card card_holder account_holder "
          "contact_person name_full name_on_account banking_name name_on_check account_title cc_owner "
          "card_owner cc_name name_on_passport name_on_certificate name_on_badge also_known_as "
          "baptismal_name confirmation_name hebrew_name signature_name typed_name typed_signature",
          "full_name bill_to ship_to sold_to invoice_to bill_to_name ship_to_name invoice_to_name pay_to "
          "pay_to_name received_from_name comment_author attention attn beneficiary payee payer signed_by "
          "signatory payable_to consignee injured_person person_involved name_on_id signee witnessed_by "
          "prescribed_by administered_by referred_by examined_by diagnosed_by treated_by interviewed_by "
          "accompanied_by picked_up_by baptized_by baptised_by officiated_by donated_by care_of in_memory_of "
          "in_honor_of in_honour_of pick_up_name pickup_person person_in_charge point_of_contact "
          "head_of_household head_of_family bill_from last_poster",
          "name nm display_name displayed_name short_name sort_name public_name complete_name familiar_name "
          "nice_name alias parent_name child_name calling_name phonetic_name furigana print_name "
          "printed_name chosen_name envelope_name children_name aka known_as goes_by pseudo pseudonym fio "
          "usual_name call_name formal_name informal_name mailing_name gecos pronunciation"),
    Entry("full_name", "name", "", owned="from_name to_name", owners="sent"),
    Entry("full_name", "name", "", owned="signature", owners="agreements"),
    Entry("full_name", "name", "", owned="reference_name", owners="filed"),
    Entry("full_name", "name", "", owned="tenant_name", owners="leases"),
    Entry("full_name", "name", "", owned="name", owners="signed"),
    Entry("full_name", "name", "", owned="display_name", owners="accounts"),
    Entry("full_name", "name", "", owned="holder account_name", owners="payments"),
    Entry("full_name", "name", "",
          owned="doctor physician gp pediatrician dentist midwife case_worker social_worker counselor "
          "parent_name child_name", owners="filed"),
    Entry("full_name", "name", "", owned="doctor physician surgeon prescriber", owners="care"),
    Entry("full_name", "name", "", owned="principal principal_name head_teacher", owners="schools"),
    Entry("initials", "name", "middle_initial", "initials"),
    Entry("salutation", "salutation",
          "salutation civility honorific title_of_courtesy name_prefix name_suffix name_title post_nominal"),
    Entry("salutation", "salutation", "", owned="prefix suffix", owners="named"),
)

BIRTH = (
    Entry("dob", "dob",
          "dob date_of_birth birth_date birth_day date_birth born_on born_at birth_year year_of_birth "
          "birth_month birth_time brth_date month_of_birth day_of_birth date_born year_born birth_on "
          "birth_month_year",
          "birth born bday bdate yob d_o_b", "ddn"),
    Entry("death_date", "dob",
          "date_of_death death_date deceased_date deceased_date_time died_on deceased_time time_of_death "
          "death_date_time death_time death_year year_of_death date_deceased date_died deceased_on "
          "deceased_at died_at burial_date",
          "dod"),
    Entry("dob", "dob",
          "wedding_date wedding_anniversary marriage_date date_of_marriage date_married divorce_date "
          "baptism_date date_of_baptism date_baptized", owned="anniversary anniversary_date"),
)

BIRTHPLACE = (
    Entry("birthplace", "lob",
          "birth_place place_of_birth birth_city birth_country city_of_birth country_of_birth birth_location "
          "birth_state birth_town state_of_birth native_place location_of_birth birth_province birth_county "
          "birth_district birth_region birth_village town_of_birth province_of_birth county_of_birth born_in "
          "place_birth country_birth city_birth birth_local", owned="pob"),
)
# fmt: on
