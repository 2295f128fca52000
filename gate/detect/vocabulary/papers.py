"""What a government calls someone."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
GOVERNMENT_IDS = (
    Entry("ssn", "ssn", "ssn social_security social_number soc_sec itin ss_number num_secu secu_number",
          owned="ss"),
    Entry("tax_id", "tax_id",
          "tax_id tax_number tax_file_number taxpayer_id tax_identification tax_identifier tfn ird_number "
          "vat_number vat_id fiscal_code fiscale_code cpf npwp pan_card pan_number tax_reference tax_ref "
          "taxpayer_number tax_payer_identification ptin kra_pin cuit cuil partita_iva "
          "identity_protection_pin",
          "tin ein abn ird utr nif cnpj payer_document", "tax_code", "filed"),
    Entry("national_id", "national_id",
          "national_id national_identifier national_identity nino national_number national_insurance "
          "ni_number social_insurance aadhaar aadhar nric personnummer pesel curp government_id gov_id "
          "id_card identity_card identity_number citizen_id voter_id personal_id identity_document "
          "pps_number nat_id cnic hkid emirates_id cedula adhar iqama mykad civil_id id_proof_number "
          "nic_number birth_certificate nid_number national_registration national_register identity_code "
          "personal_identification personal_identity voter_number voter_card voter_registration_number "
          "ration_card state_id_number military_id ppsn cnp oib jmbg egn snils rodne_number henkilotunnus "
          "kennitala isikukood tckn nisn nuptk bpjs kk_number no_kk ktp_number no_ktp ctps pis_pasep "
          "titulo_eleitor ahv_number rijksregisternummer burgerservicenummer philhealth pagibig "
          "registro_geral nssf nhif ghana_card cccd cmnd",
          "sin nin dni nie bsn cpr hetu legal_identifier",
          "id_number identification document_number nic nik other_id identification_id permit_number "
          "id_proof personal_number personal_code national_code ic_number nrc rut rg bvn uan "
          "identification_number nid cin nip nir nss nuit dui cns pis legal_id id_document"),
    Entry("national_id", "national_id", "", owned="number code value identifier document_key",
          owners="papers"),
    Entry("photo", "national_id", "", "id_document_url id_document_path id_scan ktp",
          "document front back scan utility_bill proof", "checks"),
    Entry("national_id", "national_id", "", owned="id_number document_number", owners="checks"),
    Entry("passport", "passport", "passport passport_id"),
    Entry("license", "license", "driver_license driving_license dl_number driving_permit cnh dln",
          "license_number",
          "license licence"),
    Entry("visa", "visa", "visa_number", owned="visa"),
    Entry("resident_id", "resident_id",
          "resident_id resident_number residence_permit work_permit green_card"),
    Entry("immigration_id", "immigration_id",
          "immigration_id immigration_number immigration_status residency_status visa_status alien_number "
          "alien_registration uscis_number asylum_status refugee_status sevis_id work_authorization "
          "right_to_work"),
    Entry("vehicle", "license",
          "license_plate number_plate plate_number vehicle_number vehicle_registration vehicle_plate "
          "car_plate car_number registration_plate car_registration kennzeichen kenteken immatriculation",
          "vin placa",
          "number plate registration_number chassis_number", "vehicles"),
)
# fmt: on
