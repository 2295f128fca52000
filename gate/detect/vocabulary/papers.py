"""What a government calls someone."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
GOVERNMENT_IDS = (
    Entry("ssn", "ssn", "ssn social_security social_number soc_sec itin ss_number", owned="ss"),
    Entry("tax_id", "tax_id",
          "tax_id tax_number tax_file_number taxpayer_id tax_identification tax_identifier tfn ird_number "
          "vat_number vat_id steuer_id codice_fiscale fiscal_code cpf",
          "tin ein abn ird utr nif cnpj"),
    Entry("national_id", "national_id",
          "national_id national_identifier national_identity nino national_number national_insurance "
          "ni_number social_insurance aadhaar aadhar nric personnummer pesel curp government_id gov_id "
          "id_card identity_card identity_number citizen_id voter_id personal_id identity_document "
          "pps_number nat_id cnic hkid emirates_id cedula adhar iqama mykad civil_id id_proof_number "
          "nic_number birth_certificate nid_number",
          "sin nin dni nie bsn cpr hetu",
          "id_number identification document_number nic nik other_id id_proof personal_number personal_code "
          "national_code ic_number nrc rut rg bvn uan"),
    Entry("national_id", "national_id", "", owned="number code value identifier document_key",
          owners="papers"),
    Entry("photo", "national_id", "", "id_document_url id_document_path id_scan ktp",
          "document front back scan utility_bill proof", "checks"),
    Entry("national_id", "national_id", "", owned="id_number document_number", owners="checks"),
    Entry("passport", "passport", "passport passport_id"),
    Entry("license", "license", "driver_license driving_license dl_number", "license_number",
          "license licence"),
    Entry("visa", "visa", "visa_number", owned="visa"),
    Entry("resident_id", "resident_id",
          "resident_id resident_number residence_permit work_permit green_card"),
    Entry("immigration_id", "immigration_id",
          "immigration_id immigration_number immigration_status residency_status visa_status alien_number "
          "alien_registration"),
    Entry("vehicle", "license",
          "license_plate number_plate plate_number vehicle_number vehicle_registration vehicle_plate "
          "car_plate car_number", "vin placa",
          "number plate registration_number chassis_number", "vehicles"),
)
# fmt: on
