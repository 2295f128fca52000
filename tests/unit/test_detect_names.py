import pytest

from gate.detect.names import Category, about_people, classify, is_role, rating
from gate.detect.vocabulary import CATEGORIES

# "parent/name", or a name alone.
KINDS = {
    "first_name": "first_name firstName FIRSTNAME cust_fname Prénom customer/first name/given",
    "middle_name": "MiddleName",
    "last_name": "surname mothersmaidenname name/family lastname2",
    "full_name": "customers/name customer_list/name public.staff/name customers_archive/name customer.name "
    "invoice/bill_to orders/ship_name ContactName name_of_patient created_by_name full_name "
    "your_name your-name speakers/name tutor_name bannedperson/name judges/name name_father "
    "users/former_name staff/name_en students/parent_name transactionparty/name testimonials/name",
    "initials": "initials",
    "username": "User/login user_name",
    "email": "email e-mail email_address EmailAddr EMailAddress CUSTOMEREMAIL recoveryemail emails "
    "u.email email_on_file emails/cc emails/address queuedmail/to your-email cc_list",
    "phone": "phone1 HomePhone mobile_no assistantphone Teléfono phone_e164 fax phone_numbers/number "
    "sms/from_number",
    "street": "address/address address/address2 AddressLine1 billingaddress1 Straße address/line1 "
    "address_billing location/line_one",
    "city": "billing_city address/city city_of_residence addr_location address/place",
    "state": "ShipRegion addresses/state",
    "country": "BillingCountry",
    "postcode": "zip postal_code ZIPCode",
    "gps": "latitude lng",
    "dob": "dob dateOfBirth date_of_birth birthdate born_on",
    "ssn": "ssn SSNLast4 socialsecuritynumber",
    "national_id": "NationalIDNumber cnic",
    "tax_id": "tax_id",
    "credit_card": "card_number card/last4 credit_cards/number",
    "bank_account": "account_no bank_accounts/number",
    "routing_number": "routing_number",
    "iban": "IBAN",
    "ip": "ip last_login_ip IPv6Address allowedIPs",
    "password": "password encrypted_password PGPASSWORD password_digest",
    "auth_token": "X-Api-Key reset_password_token Authorization tokens access_tokens authtoken_token/key "
    "api_keys/value invitations/key tokens/value portallogintoken/code_hash",
    "photo": "staff/picture",
    "salary": "annual_salary salaries/amount payroll_wage/rate wageRate",
    "gender": "sex",
    "job_title": "employees/title JobTitle staff/position",
    "employer": "customer/company work_place",
    "medical": "patient_evaluations/notes allergies/details pastmedicalhistory/summary chief_complaint "
    "triage_notes reason_for_encounter clin.episode/description health_issues/description "
    "care_plans/note lab_results/value",
    "health_id": "insurances/number",
    "account_id": "stripe_customer_id users/github_id socialaccount_socialaccount/uid identities/uid openid",
}
PLAIN = (
    "id name title state key city customers/city customers/country user_id address_id email_verified "
    "emailverified card_type email_count number_of_emails is_mobile has_password password_changed_at "
    "products/name genre/name customer_orders/name user_roles/name table_name product_name colname license "
    "health cache_expiry routing_key zip_file token_count output_tokens next_page_token listener/address "
    "listen_address repository/full_name users/last_login secretName private_key_path microphone voicemail "
    "skip bypass shipment_state ship_date weight age 123 . "
    "users/slug users/status pages/title product_reviews/title cards/title content_type email_backend "
    "email_on_reply emails_per_day orders/notes medication_types/description repositories/github_id "
    "cache_keys/key orders/number patients/start_treatment providers/name genders/value tokens/amount "
    "reachable_by_email notify_password tokens/rate products/short_name categories/parent_name location/line "
    "podcast.episode/description health_checks/description migrations/from_number number_of_patients "
    "addresses/position consistency_token signing_key_fingerprint"
)


def category(example):
    parent, _, name = example.rpartition("/")
    return classify(name, parent)


@pytest.mark.parametrize(("kind", "example"), [(k, e) for k, text in KINDS.items() for e in text.split()])
def test_kind(kind, example):
    assert category(example).kind == kind


@pytest.mark.parametrize("example", [*PLAIN.split(), "", "x" * 5000], ids=lambda example: example[:30])
def test_not_personal(example):
    assert category(example) is None


def test_a_category_names_its_placeholder_and_tier():
    assert classify("Social Security Number") == Category("ssn", "ssn", "Government IDs", "critical", 0.95)


def test_every_phrase_counts_however_it_is_spelt():
    for entries in CATEGORIES.values():
        for entry in entries:
            for phrase in f"{entry.anywhere} {entry.last}".split():
                joined = phrase.title().replace("_", "")
                for name in (phrase, phrase.upper(), phrase.replace("_", " "), joined, joined.lower()):
                    assert classify(name) and classify(name).kind == entry.kind, name


def test_siblings_show_whether_a_record_is_a_person():
    assert about_people(["id", "name", "email"])
    assert not about_people(["name", "version", "author_email"])


@pytest.mark.parametrize("parent", ["output", "input", "previous", "page", "node"])
def test_an_envelope_does_not_excuse_what_is_under_it(parent):
    assert classify("full_name", parent).kind == "full_name"
    assert classify(f"{parent}_token") is None


def test_a_role_is_a_person_and_not_a_clause_or_a_flag():
    assert all(map(is_role, ["manager", "created_by", "ordered_by", "Speaker", "user_created"]))
    assert not any(map(is_role, ["sort_by", "group_by", "is_staff", "num_guests", "beds"]))


def kinds(examples):
    return [found.kind if (found := category(example)) else None for example in examples.split()]


def test_a_tables_tag_is_passed_over_wherever_it_stands():
    tagged = "patient/ptdob patient_prior/ptlname adherents/nom_adh pnotes/pnotesweight"
    assert kinds(tagged) == ["dob", "last_name", "full_name", "medical"]
    assert set(kinds("filemanager/filename address_format/address_format A7BA AB5A")) == {None}


def test_a_medical_word_is_known_by_its_form_and_tells_of_its_table():
    medical = "nephrology_notes samples/serum_level proteinuria peritonitis_episodes/white_cells"
    assert set(kinds(medical)) == {"medical"}
    others = "cardiology_enabled dialysis_types/name peritonitis_episodes/created_at neuron gastronomy"
    assert set(kinds(others)) == {None}


def test_a_payslips_sums_count_and_its_settings_do_not():
    assert set(kinds("salary_slips/rounded_total payslips/year_to_date")) == {"salary"}
    assert set(kinds("salary_slips/total_working_days invoices/rounded_total")) == {None}


def test_a_run_together_table_of_addresses_is_one():
    columns = "order_billingaddress/title order_shippingaddress/name order_billingaddress/line1"
    assert kinds(f"{columns} account_emailaddress/line") == ["job_title", "full_name", "street", None]


def test_a_services_key_is_no_flag():
    assert kinds("notify_api_key notify_by_email send_password") == ["auth_token", None, None]


def test_an_id_that_an_office_issued_is_no_key():
    assert kinds("claims/medicaid_id claims/email_id") == ["health_id", None]


def test_a_column_that_only_mentions_a_role_is_not_rated():
    columns = ["reviewer", "cancelled_by", "dots_per_person", "maximum_participants", "locked_by", "referrer"]
    assert [name for name in columns if rating(name, "things")] == columns[:2]
    assert [bool(rating("name", table, True)) for table in ("purchases", "events")] == [True, False]


def test_a_prefix_that_is_short_for_the_table_is_passed_over():
    named = "customers/cst_name customer/c_name family_members/fm_name patients/pname tbl_student/std_name"
    assert set(kinds(named)) == {"full_name"}
    assert kinds("person/per_zip person/per_surname") == ["postcode", "last_name"]
    others = "team_members/team_name role_users/role_name products/p_name issues/is_mobile users/use_email"
    assert set(kinds(f"{others} people/pip people/topic cost_per_token")) == {None}


def test_a_word_of_a_phrase_may_be_abbreviated():
    examples = "routing_nbr AcctNr bank_ac_no drv_lic blood_grp med_hx vehicle_reg"
    expected = ["routing_number", "bank_account", "bank_account", "license", "medical", "medical", "vehicle"]
    assert kinds(examples) == expected


def test_a_general_word_takes_its_meaning_from_the_table():
    examples = "addresses/content payslips/net direct_debits/account bank_accounts/holder cars/plate"
    assert kinds(examples) == ["street", "salary", "bank_account", "full_name", "vehicle"]
    assert set(kinds("pages/content invoices/net ledgers/account locks/holder printers/plate")) == {None}


def test_kin_and_trades_are_people():
    assert kinds("pupils/mother members/contact") == ["next_of_kin", "contact"]
    assert set(kinds("underwriters/name paralegal_name jurors/name nok_name")) == {"full_name"}
    assert set(kinds("nodes/father info/contact children/name executor_name")) == {None}


def test_medical_words_count_where_they_are_about_a_patient():
    charted = "form_vitals/pulse encounters/hpi appointments/reason checkups/findings visits/bp"
    assert set(kinds(f"{charted} arthritis prior_appendectomy chronic_conditions")) == {"medical"}
    technical = "diagnostics/message diagnostics/severity conditions/reason soap:Body sensors/temperature"
    assert set(kinds(f"{technical} visits/screen_height treatment_types/title")) == {None}


def test_a_flag_stays_unless_it_tells_of_health():
    assert kinds("has_diabetes isPregnant is_smoker") == ["medical", "health", "health"]
    assert kinds("applicant_has_asthma") == ["medical"]
    flags = "user_has_password prefs_allow_email with_passport requires_prescription patients/has_notes"
    assert set(kinds(flags)) == {None}


def test_a_unit_or_a_storage_type_leaves_the_meaning_alone():
    assert kinds("epilepsy_bool athletes/height_ft staff/name_ja") == ["medical", "health", "full_name"]
    assert kinds("guests/small_image authors/social_github") == ["photo", "social_profile"]
    assert set(kinds("parcels/weight_lbs active_bool products/name_ja")) == {None}


def test_the_type_of_a_trait_is_the_trait():
    assert kinds("disability_type citizenship_status") == ["health", "nationality"]
    assert set(kinds("disability_type_id gender_quota phone_type passport_status")) == {None}


def test_what_a_payroll_adds_up_is_pay():
    paid = "payroll_lines/commission payslips/total_bonus payrolls/meal_allowance total_wages"
    assert set(kinds(paid)) == {"salary"}
    others = "invoices/total_tax orders/commission payroll_settings/tax payrolls/total_hours total_emails"
    assert set(kinds(others)) == {None}


def test_a_form_is_a_persons_only_if_it_says_whose():
    assert set(kinds("rental_applications/name course_enrollments/name callback_requests/name")) == {
        "full_name"
    }
    assert set(kinds("oauth_applications/name applications/name pull_requests/name")) == {None}
    assert kinds("accounts/display_name accounts/name") == ["full_name", None]


def test_a_patients_list_is_not_a_catalogue():
    assert kinds("patient_conditions/name prescribed_medicines/name medicines/name") == [
        "medical",
        "medical",
        None,
    ]


def test_papers_and_places_count_in_the_tables_that_tie_them_to_someone():
    examples = "kyc_requests/document_url trips/dropoff_point candidates/cv_url"
    assert kinds(examples) == ["photo", "street", "photo"]
    assert set(kinds("contracts/document_url warehouses/pickup_location uploads/resume_url")) == {None}


def test_a_channel_is_a_setting():
    assert kinds("alerts_via_phone invited_by_email via_indirizzo") == [None, "email", "street"]


def test_a_comparison_is_a_flag():
    assert set(kinds("same_as_home_address postal_address_same passwords_match")) == {None}
    assert kinds("same_day_delivery_address") == ["street"]


def test_a_box_ticked_for_a_race_is_a_trait():
    assert kinds("applicants/asian hispanic_origin users/whitelist") == ["ethnicity", "ethnicity", None]
    assert kinds("charges/last4 pages/last") == ["credit_card", None]


def test_another_language_is_read_as_english_is():
    examples = "fecha_de_nacimiento datanascimento nome_mae no_telepon Kundenname medecins/nom tipo_sanguineo"
    assert kinds(examples) == ["dob", "dob", "full_name", "phone", "full_name", "full_name", "medical"]
    assert kinds("cliente_nombre pacientes/observaciones geboortedatum") == ["full_name", "medical", "dob"]
    others = "nombre_producto productos/nombre tipo_telefono telefono_tipo id_endereco pessoa/arquivo_nome"
    assert set(kinds(others)) == {None}


def test_all_of_a_chart_but_its_bookkeeping_is_medical():
    assert set(kinds("medical_histories/coffee eye_exams/left_fundus dental_history/has_braces")) == {
        "medical"
    }
    others = "id patientid created_by visit_date status clinic"
    assert not any(classify(column, "medical_histories") for column in others.split())
    assert set(kinds("medical_history_questions/wording order_history/coffee")) == {None}


def test_a_general_word_after_an_organ_or_a_disease_is_medical():
    assert set(kinds("kidney_problems asthma_notes cancer_stage neuropathy")) == {"medical"}
    assert set(kinds("network_problems release_notes build_stage")) == {None}


def test_a_circumstance_counts_for_someone_on_file():
    examples = "patients/language applicants/education students/roll_no pupils/doctor is_homeless"
    assert kinds(examples) == ["nationality", "marital_status", "staff_number", "full_name", "marital_status"]
    assert set(kinds("users/language person/language courses/education films/roll_no")) == {None}


def test_a_relationship_counts_only_between_people():
    assert set(kinds("emergency_contacts/relationship guardian_relation relation_to_patient")) == {
        "marital_status"
    }
    assert set(kinds("edges/relationship users/relationships")) == {None}


def test_two_words_can_make_a_person():
    people = "social_worker_name sales_agents/name employee_children/name leases/tenant_name mbr_name"
    assert set(kinds(people)) == {"full_name"}
    assert set(kinds("worker_name agents/name tenant_name dns_name/location")) == {None}


def test_a_naming_convention_is_passed_over():
    assert set(kinds("member_mem/mem_name users/fld_name contacts/cx_name staff/name_c")) == {"full_name"}
    assert set(kinds("users/os_name products/fld_name")) == {None}


def test_a_setting_is_not_the_data_that_it_is_about():
    settings = "share_birthday share_mobile_phone do_not_phone dob_unknown email_mentions population_hispanic"
    assert set(kinds(settings)) == {None}
    assert set(kinds("email_billing email_of_guardian email_to email_factures")) == {"email"}
    assert kinds("medication_needed salary_requested") == ["medical", "salary"]


def test_the_words_of_a_setting_do_not_excuse_a_secret():
    assert set(kinds("share_token RESEND_API_KEY api_key_integration")) == {"auth_token"}


def test_an_account_on_a_social_network_is_someones():
    assert kinds("tumblr_name discord_id social_media_link") == [
        "social_profile",
        "account_id",
        "social_profile",
    ]


def test_an_abbreviation_counts_in_a_run_together_name():
    assert kinds("macaddr routingnbr custmobilenum") == ["mac_address", "routing_number", "phone"]


def test_an_english_word_is_not_cut_into_personal_ones():
    assert set(kinds("attribute_name scholarships/name registries circuits paintings ListSinks")) == {None}


@pytest.mark.parametrize("word", ["no", "is", "es", "de", "tipo"])
def test_a_name_of_very_many_words_is_judged(word):
    assert classify(f"{word}_" * 2000, word) is None


def test_the_word_before_a_preposition_can_decide():
    examples = "consultations/advice_on_discharge members/age_at_entry guardians/relation_to_ward"
    assert kinds(examples) == ["medical", "age", "marital_status"]
    assert set(kinds("students/name_of_school files/age_in_days sent_to_organizer email_body_text")) == {None}
