"""Accounts, pay and work."""

from gate.detect.vocabulary.entry import Entry

# fmt: off
FINANCIAL = (
    Entry("credit_card", "credit_card", "credit_card debit_card card_number cc_number", "pan",
          "number last last_four last_digits", "cards"),
    Entry("credit_card", "credit_card", "", owned="last last_four last_digits", owners="charges"),
    Entry("cvv", "cvv", "cvv cvc card_verification", "security_code"),
    Entry("card_expiry", "expiry", "", "",
          "expiry expiration exp exp_month exp_year expiry_date expires expiry_month expiry_year "
          "expiration_date expiration_month expiration_year exp_date", "cards"),
    Entry("bank_account", "bank_account",
          "bank_account account_number bban clabe kontonummer bank_details bank_info bank_information "
          "bank_number society_roll_number"),
    Entry("bank_account", "bank_account", "", owned="account", owners="payments"),
    Entry("routing_number", "bank_account", "routing_number sort_code bank_code transit_number",
          "bsb aba ifsc"),
    Entry("iban", "iban", "iban"),
    Entry("swift", "swift", "swift_code swift_bic", "bic swift"),
    Entry("credit_score", "financial", "credit_score fico cibil_score net_worth"),
    Entry("wallet", "financial",
          "wallet_address bitcoin_address btc_address upi_id pix_key paypal_account alipay_account"),
)

EMPLOYMENT = (
    Entry("salary", "salary",
          "salary salaries wage gross_pay net_pay base_pay pay_rate annual_income wage_rate salary_rate "
          "monthly_income household_income basic_pay take_home_pay overtime_pay salario gehalt salaire",
          "compensation income",
          "pay bonus earnings hourly_rate ctc stipend"),
    Entry("salary", "salary", "", owners="pay",
          owned="amount gross net basic pay allowance deduction bonus commission overtime earnings tax "
          "pension incentive arrears hra"),
    Entry("salary", "salary", "", owned="daily_rate allowance", owners="workers"),
    Entry("job_title", "job_title", "job_title occupation profession jabatan pekerjaan profissao ocupacion",
          owned="title designation job", owners="persons"),
    Entry("job_title", "job_title", "", owned="position", owners="workers"),  # elsewhere a sort order
    Entry("employer", "employer", "", "employer employer_name workplace place_of_work",
          "company company_name"),
    Entry("photo", "id", "", owned="cv resume curriculum_vitae cover_letter", owners="workers"),
    Entry("staff_number", "id",
          "employee_number staff_number student_number badge_number payroll_number matriculation_number "
          "prisoner_number inmate_number pension_number pf_number epf_number esi_number membership_number"),
)
# fmt: on
