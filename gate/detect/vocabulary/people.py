"""What people are called."""

from gate.detect.vocabulary.entry import joined, words

PERSONS = words(
    "person people persons individual human user appuser customer cust client member employee emp staff "
    "patient contact student teacher instructor author owner manager supervisor applicant candidate guest "
    "passenger traveler traveller buyer seller payer payee sender recipient receiver beneficiary holder "
    "borrower guarantor signer signatory subscriber donor volunteer attendee participant visitor resident "
    "citizen voter lead prospect doctor physician nurse practitioner driver rider courier actor player "
    "mother father spouse wife husband guardian kin dependent sibling friend witness insured claimant "
    "landlord assignee reporter reviewer committer creator approver requester salesperson rep profile "
    "personal personnel cardholder invitee referrer partner speaker presenter submitter commenter "
    "contributor moderator interviewer interviewee respondent requestor registrant purchaser shopper renter "
    "lessee debtor creditor lender investor shareholder founder director officer inspector auditor adviser "
    "advisor consultant contractor freelancer technician mechanic cashier clerk secretary assistant "
    "accountant attorney lawyer plaintiff defendant complainant victim suspect offender inmate pupil learner "
    "trainee trainer tutor mentor mentee coach athlete referee professor lecturer researcher investigator "
    "alumnus alumni surgeon dentist therapist clinician pharmacist midwife prescriber caregiver carer "
    "insuree policyholder nominee trustee relative colleague coworker supporter petitioner caller addressee "
    "consignee occupant homeowner chairperson your judge youth originator remitter depositor payor cosigner "
    "coapplicant daughter grandparent bride heir decedent jobseeker apprentice recruiter patron librarian "
    "receptionist counselor counsellor psychologist psychiatrist radiologist paramedic caseworker "
    "photographer journalist honoree nominator panelist organizer organiser facilitator informant assessor "
    "examiner teammate collaborator counterparty dependant grandmother grandfather stepmother stepfather "
    "fiance widow caretaker custodian conservator grantor settlor annuitant cosignatory coborrower obligor "
    "mortgagor lessor leaseholder roommate housemate lodger alumna graduate scholar undergraduate "
    "headteacher headmaster dean invigilator proctor chaperone nanny babysitter veterinarian vet "
    "pediatrician anesthetist anaesthetist anesthesiologist pathologist physiotherapist optometrist "
    "dietitian nutritionist hygienist phlebotomist solicitor barrister paralegal prosecutor magistrate "
    "notary juror appellant litigant detainee prisoner arrestee perpetrator survivor refugee migrant "
    "constituent councillor councilor legislator politician senator elector parishioner pastor priest "
    "congregant underwriter adjuster appraiser surveyor realtor salesman teller bookkeeper treasurer "
    "chairman ceo foreman stylist barber chauffeur deliveryman consignor bidder backer pledger entrant "
    "contestant enrollee retiree pensioner appraisee awardee grantee endorser enquirer inquirer pax booker "
    "taxpayer adopter educator representative responsible householder trader executrix preparer drafter "
    "endorsee tipster bettor punter diner commuter motorist pedestrian hitchhiker tourist vacationer pilgrim "
    "worshipper believer missionary chorister churchgoer seminarian novice cadet recruit undergrad postgrad "
    "freshman schoolchild preschooler toddler headmistress governess lifeguard physio medic coroner "
    "mortician undertaker executive banker stockbroker actuary economist chemist scientist historian "
    "linguist novelist poet illustrator cameraman choreographer filmmaker videographer florist jeweller "
    "jeweler tailor caterer butcher advocate chaplain minister deacon rabbi imam godparent godfather "
    "godmother celebrant officiant deceased bridegroom fiancee aunt uncle nephew niece cousin grandchild "
    "grandson granddaughter stepchild stepparent newborn teen teenager camper swimmer golfer skater climber "
    "cyclist competitor umpire scorekeeper steward usher musician singer dancer performer exhibitor "
    "fundraiser benefactor giver campaigner activist canvasser organist alum classmate examinee testee "
    "bursar correspondent arbitrator bailiff litigator deponent testator affiant declarant filer parolee "
    "probationer accused whistleblower casualty evacuee asylee immigrant veteran soldier firefighter "
    "policeman sheriff constable detective warden seafarer sailor crewmember farmer grower fisherman artisan "
    "tradesman electrician plumber carpenter janitor housekeeper gardener waitress chef bartender concierge "
    "beautician hairdresser masseur sitter doula obstetrician gynecologist gynaecologist cardiologist "
    "oncologist neurologist dermatologist paediatrician orthodontist chiropractor podiatrist audiologist "
    "optician dietician vaccinator attendant aide preceptor labourer laborer hiree leaver workman salesrep "
    "salespeople saleswoman spokesperson chairwoman president proprietor stakeholder stockholder bondholder "
    "accountholder ticketholder licensee permittee franchisee transferee transferor mortgagee subtenant "
    "cotenant occupier landowner landlady vendee loanee surety cosponsor addressor signee undersigned "
    "invitor inviter requestee laureate finalist coauthor faculty representant consultee neighbour appointee "
    "attestee auditee deputy sponsee assessee advisee tutee supervisee reviewee remittee drawee devisee "
    "legatee"
)
# Alone, the second of each of these is as often a program: a worker, an agent, a provider, a parent.
PERSONS |= (
    joined("social case health care support field key youth outreach", "worker")
    | joined("sales estate letting listing travel insurance booking leasing", "agent")
    | joined("care healthcare referring attending rendering ordering treating", "provider")
    | joined("foster birth adoptive step god", "parent child")
    | joined("household family department", "head")
)
# As a word of a column's name, these are short for a person: mbr_name.
SHORT_FOR_SOMEONE = words(
    "mbr memb cp empl stu stud pat applic benef bene guar pers cstmr clnt cntct mgr supv physn tchr moth "
    "fath referer"
)
# No person, but a `name` in one of these is a person's.
ABOUT_SOMEONE = words(
    "bill billing ship shipping address card by name party admin waitinglist waitlist enquiry inquiry signup "
    "reservation invitation rsvp participation contactmessage contactsubmission contactform contactrequest "
    "contactinformation coordinator delegate son brother sister baby infant kid intern pilot captain mailing "
    "emergency nok dr usr jobapplication jobapplicant contactus personalinformation donation household "
    "invitationrequest accessrequest demorequest quoterequest booking nextofkin demographic delivery "
    "registration leader poster tribute dedication hoh fam injured engineer analyst specialist mediator "
    "registrar translator expert scout elder parents families mom dad mum adult chair winner sponsor pledge "
    "absentee walkin buddy crew personalinfo personaldetail biodata addressbook phonebook remit shipto "
    "billto payto referral groom invite intake mp navigator maintainer affiliate affiliaterequest pcp "
    "casemanager petitionsignature"
)
# Forms that someone fills in about themselves. Alone, an application or a registration may be a program's.
FORMS_OF_SOMEONE = (
    joined(
        "student member membership patient volunteer employee employment candidate career loan credit "
        "mortgage rental visa scholarship admission event course",
        "application admission enrollment enrolment onboarding",
    )
    | joined(
        "customer client member patient student employee volunteer applicant guest visitor resident citizen "
        "neighbour consultee",
        "request response submission enquiry inquiry signup form questionnaire",
    )
    | joined("account callback contact appointment membership signup", "request")
)

# Someone's own kin, where `children` alone is a tree's.
KIN_OF_SOMEONE = joined(
    "employee emp staff student member patient applicant customer household family",
    "child children parent family reference",
)
# An office keeps a file on these, so their `language` or `education` is a fact of their life, not a setting.
ON_FILE = words(
    "patient student pupil learner employee emp staff personnel applicant candidate beneficiary claimant "
    "resident dependent dependant guardian spouse mother father inmate prisoner offender defendant victim "
    "refugee youth camper enrollee borrower taxpayer filer household demographic intake volunteer "
    "participant householdmember familymember families veteran"
)

# A column called by one of these may hold someone's name, though as often an id: manager, created_by.
ROLES = PERSONS - words("profile personal driver your relative assistant") | words("by poster pcp")
# Before `by`, these make it a clause of a query and not a person.
ARRANGING = words(
    "sort sorted order group grouped filter partition partitioned multiply divide aggregate disaggregate "
    "search hide"
)
# These columns are called after a role, but hold a link or the name of a process.
OF_PROGRAMS = words("referrer locked_by")
# After `user`, these name whoever did it to the row: user_created.
DEEDS = words("created modified updated changed deleted approved")
# Not user or owner, whose ids also lead the rows of things that they have.
LISTED_PEOPLE = words("employee emp staff patient student customer member person contact")
