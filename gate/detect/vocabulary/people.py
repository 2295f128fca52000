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
ABOUT_SOMEONE = words(
    "bill billing ship shipping address card by name party admin waitinglist waitlist enquiry inquiry signup "
    "reservation invitation rsvp participation contactmessage contactsubmission contactform contactrequest "
    "contactinformation coordinator delegate son brother sister baby infant kid intern pilot captain mailing "
    "emergency nok dr usr jobapplication jobapplicant contactus personalinformation donation household "
    "invitationrequest accessrequest demorequest quoterequest booking nextofkin demographic delivery "
    "registration leader"
)
# Forms that someone fills in about themselves. Alone, an application or a registration may be a program's.
FORMS_OF_SOMEONE = joined(
    "student member membership patient volunteer employee employment candidate career loan credit mortgage "
    "rental visa scholarship admission event course",
    "application admission enrollment enrolment onboarding",
) | joined("account callback contact appointment membership signup", "request")

# A column called by one of these may hold someone's name, though as often an id: manager, created_by.
ROLES = PERSONS - words("profile personal driver your relative assistant") | {"by"}
# Before `by`, these make it a clause of a query and not a person.
ARRANGING = words("sort sorted order group grouped filter partition partitioned multiply divide")
# After `user`, these name whoever did it to the row: user_created.
DEEDS = words("created modified updated changed deleted approved")
# Not user or owner, whose ids also lead the rows of things that they have.
LISTED_PEOPLE = words("employee emp staff patient student customer member person contact")
