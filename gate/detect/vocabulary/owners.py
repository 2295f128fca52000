"""The words before a phrase, and the tables above it, that say whose it is."""

from gate.detect.vocabulary.entry import joined, words
from gate.detect.vocabulary.health import DISEASES, ORGANS
from gate.detect.vocabulary.people import (
    ABOUT_SOMEONE,
    FORMS_OF_SOMEONE,
    KIN_OF_SOMEONE,
    ON_FILE,
    PERSONS,
    SHORT_FOR_SOMEONE,
)

_ADDRESSES = words("address addr adr home residence residential mailing postal bill billing ship shipping")
_EMAILS = words(
    "email mail sent delivered emaillog maillog emailmessage mailqueue inbox outbox emailqueue sentemail "
    "outgoingemail emailsubmission emailnotification emaildelivery emailevent incomingemail outgoingmail "
    "incomingmail mailmessage emailhistory emailrecipient"
)

OWNERS = {
    "persons": PERSONS | words("address addr name"),  # whose title is Dr or Director
    "people": PERSONS | ABOUT_SOMEONE | FORMS_OF_SOMEONE | KIN_OF_SOMEONE | SHORT_FOR_SOMEONE,
    "filed": ON_FILE,
    # Whose `relationship` is to another person.
    "kin": KIN_OF_SOMEONE
    | words(
        "guardian parents dependent dependant beneficiary nominee kin nok nextofkin emergency "
        "emergencycontact familymember householdmember relative guarantor caregiver carer insured referee"
    ),
    # Whose `prefix` is Dr. That of a user, a client or a member may be a string's.
    "named": words("people personname individual patient contact donor guest voter constituent applicant"),
    "accounts": words("account identity membership"),  # whose `name` may be a firm's
    # Not in any record that looks like a person's, where `contact` is as often the way to reach them.
    "reached": PERSONS - {"person"} | words("supplier vendor shipper carrier shipto billto"),
    "workers": words("employee emp staff personnel person applicant candidate contact lead")
    | FORMS_OF_SOMEONE,
    # The `name` in one of these is the writer's.
    "signed": words(
        "issuedcertificate testimonial feedback guestbook formsubmission comment review petitionsignature "
        "guestbookentry prayerrequest complaint"
    ),
    "addresses": _ADDRESSES | words("addressbook shipto billto"),
    "dwellings": words("address"),  # a bill's or a shipment's `number` is its own
    "places": _ADDRESSES | {"location"},
    "calls": words(
        "sms smslog call calllog voicemail textmessage smsmessage smsqueue smsoutbox smsinbox phonecall cdr "
        "fax mms"
    ),
    "cards": words("card cc creditcard paymentmethod pm"),
    "charges": words("payment charge order transaction purchase donation subscription recipient"),
    "logins": words("user account device push oauth auth") | {""},
    "messages": _EMAILS,
    "copied": _EMAILS | words("message thread conversation reply ticket article notification correspondence"),
    "agreements": words("agreement application consent contract waiver declaration petition"),
    "sent": _EMAILS
    | words("message sms ticket notification newsletter campaign gift giftcard voucher letter post reply"),
    "leases": words("lease tenancy rent rental rentpayment apartment eviction"),
    "sign_ins": words("loginattempt loginhistory loginlog loginfailure failedlogin signinattempt"),
    "contacts": words(
        "contactmechanism contactmethod contactpoint contactdetail contactinfo contactchannel tocontact"
    ),
    "papers": words(
        "passport identification identitydocument iddocument clientidentifier patientidentifier "
        "personidentifier identitycard idcard nationalid governmentid drivinglicense driverlicense "
        "workpermit residencepermit professionallicense employeelicense"
    ),
    # A list of drugs is a catalogue, but a patient's is not.
    "charted": joined(
        "patient prescription prescribed",
        "drug medicine medication item allergy condition diagnosis problem procedure vaccine symptom",
    ),
    "diseases": words(f"{DISEASES} disease illness"),
    "checks": words("kyc identityverification idverification"),
    "schools": words("school"),
    "rides": words("ride riderequest trip booking delivery"),
    "vehicles": words("vehicle car truck"),
    "visits": words("visit appointment admission observation"),
    "pay": words(
        "salary payslip paycheck paystub payroll payrun salaries wage remuneration paystatement employeepay "
        "employeecompensation employeebenefit employeededuction employeeearning taxreturn employeeloan "
        "employeeytd employeeallowance employeebonus employeeadvance payitem payline salaryslip payadvice"
    ),
    "payments": words(
        "directdebit directdeposit bank iban sepa mandate payout withdrawal bankaccount bankdetail ach eft "
        "wire checking savings"
    ),
    "debits": words("directdebit directdeposit bankaccount bankdetail"),
    "insurance": words("insurance coverage insurer healthplan"),
    "secrets": words(
        "token tokens secret apikey otp totp hotp totpdevice recoverycode backupcode emailconfirmation "
        "invitation invite passwordreset emailverification oauthgrant accessgrant magiclink"
    ),
    "identities": words(
        "identity socialaccount socialauth authentication oauthaccount externalaccount sso signon openid"
    ),
    "pictured": PERSONS - {"your"},
    "care": words(
        "patient clinical medical diagnosis diagnostic prescription medication allergy allergies diagnoses "
        "consultation soapnote visitnote progressnote symptom vaccination immunization encounter triage "
        "treatment therapy surgery vital labtest labresult antimicrobial labreport bloodresult bloodtest "
        "healthissue healthrecord healthhistory healthcondition hospitalization hospitalisation inpatient "
        "outpatient adverseevent deathreport physicalexam antenatal dental nursing radiology pathology "
        "injury illness careplan dosage bodyweight bodytemperature bloodpressure weightentry weightlog hba "
        "ehr anamnesis checkup dischargesummary laborder labrequest healthprofile healthassessment "
        "healthscreening healthdata healthmetric psychiatric counseling counselling pregnancy maternity "
        "obstetric ophthalmology nursenote doctornote casesheet opd ipd disability familyhistory "
        "socialhistory anamnestic immunisation postnatal prenatal perinatal neonatal obstetrical "
        "postoperative preoperative postop preop operative surgical anesthesia anaesthesia oncology "
        "cardiology neurology dermatology gynecology gynaecology psychological psychotherapy physiotherapy "
        "rehabilitation ultrasound xray mri serology urinalysis microbiology healthcheckup healthform "
        "healthinfo healthinformation healthquestionnaire healthdeclaration healthnote healthvisit "
        "mentalhealth sickleave sicknote sickness firstaid casenote wound dietary allergic comorbidity "
        "hospice palliative teleconsultation telemedicine echart preexisting addiction infection laboratory "
        "workup problemlist problemnote pnote"
    )
    | words(f"{DISEASES} {ORGANS}"),
    # All that these hold, apart from their bookkeeping, is about someone's health.
    "charts": joined("medical health clinical surgical obstetric dental psychiatric medication", "history")
    | joined("medical health clinical", "questionnaire assessment screening examination finding")
    | joined("physical eye dental", "exam examination")
    | words(
        "anamnesis vitalsign formvital patientvital patienthistory familyhistory socialhistory soapnote "
        "workup reviewofsystem neonatal pregnancy antenatal postnatal prenatal triage"
    ),
}

# After a medical word, one of these makes a table a chart.
RECORDINGS = words(
    "episode result assessment examination exam observation reading measurement session screening"
)
# In a table of pay, a column with one of these in it is a sum.
PAID = words(
    "gross net total ytd yeartodate monthtodate subsidy allowance earnings earning income ctc wage bonus "
    "deduction hourrate payrate taxable tips"
)

NO_STREET = words("email mail ip ipv mac remote wallet bitcoin btc")  # before `address`

# These owners count anywhere in a table's name: patient_evaluations.notes, member_photos.photo.
THROUGHOUT = ("care", "charts", "checks", "filed", "pay", "pictured")
# Every table in a schema of one of these names is about care.
CARE_SCHEMAS = words("clin clinical medical ehr emr")
# These owners may also come last: name_father, city_billing, reason_for_encounter.
TRAILING_OWNERS = PERSONS | _ADDRESSES | OWNERS["care"] | words("emergency nok directdebit")
# These are told at the end of a run-together name even after a word that is not known: queuedmail.
SUBJECTS = words(
    "employee staff patient student customer member person contact user address mail profile participant "
    "attendee party token testimonial feedback account"
)

# In a table that is called after personal data, one of these is that data: phone_numbers.number.
SUMS = words("amount rate")  # these only of pay
GENERAL = SUMS | words("number no value identifier hash digest handle")
# But a table of these is a list to choose from.
CHOICES = words(
    "gender nationality marital_status ethnicity belief job_title employer salutation medical health"
)
# A table that ends in one of these lists kinds of thing, and says nothing of anyone.
LOOKUPS = words(
    "type category template setting config code unit route schedule definition question option field catalog "
    "catalogue lookup rule stock inventory"
)

# Words that make an ambiguous word technical: bind_address, page_token, repository.full_name.
THINGS = words(
    "bind listen listener listening server host socket memory mem base virtual start end return load proxy "
    "gateway broker service node cluster contract pod network interface endpoint upstream backend pointer "
    "symbol register page next prev previous continuation pagination sync cursor input output prompt "
    "completion total max min cached cache reasoning idempotency lexer repo repository package module class "
    "file archive gpio avg version product usage web mass language consistency concurrency lock per"
)
NAMED_THINGS = words(
    "city town county state province region country timezone brand product font color colour"
)
# These have an email or a phone as a person does.
FIRMS = words(
    "company organization organisation org enterprise business firm agency institution tenant supplier "
    "vendor manufacturer merchant store shop restaurant hotel branch office department site venue location "
    "warehouse school university clinic hospital pharmacy group team"
)
# These have an address from which mail is sent, and a name that is their own.
MAILING_THINGS = words(
    "event campaign newsletter mailbox inbox app list project fund library facility practice listing link "
    "blog weblog forum channel form template brand club conference course program programme"
)
OF_GOODS = words("sku price isbn upc barcode stock")
# As a parent these wrap any data at all, so they say nothing about what is under them.
ENVELOPES = words(
    "page next prev previous continuation pagination sync cursor input output prompt completion cached cache "
    "node return load start end base total max min version archive web usage per"
)
