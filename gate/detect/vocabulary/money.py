"""Accounts, pay and work."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
FINANCIAL = (
    Entry("credit_card", "credit_card",
          "credit_card debit_card card_number cc_number card_last_four cc_last_four cc_last_digits "
          "cc_first_digits card_first_digits card_last_digits masked_pan card_pan", "pan",
          "number last last_four last_digits", "cards"),
    Entry("credit_card", "credit_card", "", owned="last last_four last_digits", owners="charges"),
    Entry("cvv", "cvv", "cvv cvc card_verification", "security_code"),
    Entry("card_expiry", "expiry", "", "",
          "expiry expiration exp exp_month exp_year expiry_date expires expiry_month expiry_year "
          "expiration_date expiration_month expiration_year exp_date", "cards"),
    Entry("bank_account", "bank_account",
          "bank_account account_number bban clabe bank_details bank_info bank_information bank_number "
          "society_roll_number no_rek checking_account"),
    Entry("bank_account", "bank_account", "", owned="account number rib last last_four", owners="debits"),
    Entry("bank_account", "bank_account", "", owned="account routing roll_number", owners="payments"),
    Entry("routing_number", "bank_account",
          "routing_number sort_code bank_code transit_number bank_routing routing_transit aba_routing "
          "institution_number",
          "bsb aba ifsc"),
    Entry("iban", "iban", "iban"),
    Entry("swift", "swift", "swift_code swift_bic", "bic swift"),
    Entry("credit_score", "financial",
          "credit_score fico cibil_score net_worth credit_rating bankruptcy debt_to_income"),
    Entry("wallet", "financial",
          "wallet_address bitcoin_address btc_address upi_id pix_key paypal_account alipay_account"),
)

EMPLOYMENT = (
    Entry("salary", "salary",
          "salary salaries wage gross_pay net_pay base_pay pay_rate annual_income wage_rate salary_rate "
          "monthly_income household_income basic_pay take_home_pay overtime_pay gross_income family_income "
          "taxable_income earned_income employment_income personal_income yearly_income weekly_income "
          "income_range income_level income_bracket income_band adjusted_gross hourly_pay weekly_pay "
          "monthly_pay annual_pay daily_pay sick_pay holiday_pay maternity_pay severance_pay back_pay "
          "bonus_pay taxable_pay annual_earnings gross_earnings cost_to_company child_support alimony "
          "tax_withheld unemployment_benefit housing_benefit",
          "compensation income remuneration",
          "pay bonus earnings hourly_rate ctc stipend agi benefit_type pension severance gratuity "
          "honorarium"),
    Entry("salary", "salary", "", owners="pay",
          owned="amount gross net basic pay allowance deduction bonus commission overtime earnings tax "
          "pension incentive arrears hra income withholding withheld contribution benefit reimbursement "
          "gratuity severance tips advance loan insurance retirement pf epf esi paye fica da ytd payable "
          "paid value refund agi"),
    Entry("salary", "salary", "",
          owned="daily_rate allowance hour_rate rate_per_hour overtime_rate commission_rate sal",
          owners="workers"),
    Entry("salary", "salary", "",
          owned="earnings savings debt benefit_amount assets rent_amount withholding deduction ssi ssdi "
          "dividend snap tanf wic hourly_cost agi pension unemployment_insurance",
          owners="filed"),
    Entry("job_title", "job_title", "job_title occupation profession job_tit job_position",
          owned="title designation job", owners="persons"),
    Entry("job_title", "job_title", "", owned="position", owners="workers"),  # elsewhere a sort order
    Entry("employer", "employer", "", "employer employer_name workplace place_of_work place_of_employment",
          "company company_name"),
    Entry("photo", "id", "", owned="cv resume curriculum_vitae cover_letter", owners="workers"),
    Entry("staff_number", "id",
          "employee_number staff_number student_number badge_number payroll_number matriculation_number "
          "prisoner_number inmate_number pension_number pf_number epf_number esic_number esi_number "
          "membership_number admission_number enrollment_number enrolment_number matric_number pupil_number "
          "personnel_number library_card prison_number offender_number beneficiary_number claimant_number "
          "frequent_flyer teacher_reference_number"),
    Entry("staff_number", "id", "", owned="identifier file_number reference_number", owners="filed"),
    Entry("staff_number", "id", "",
          owned="roll_number registration_number matricule matricula upn uln nis nim ine trn",
          owners="filed"),
)
# fmt: on
