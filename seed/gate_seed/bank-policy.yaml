# The demo bank in the partial style, which needs no key. It keeps real fragments, so draft a keyed
# policy with 'gate policy init' for real people.
version: 1
schema: true
tables:
  customers:
    id: keep
    first_name: partial_name
    last_name: partial_name
    email: partial_email
    phone: last_four
    ssn: partial_ssn
    dob: year
    created_at: keep
  addresses:
    id: keep
    customer_id: keep
    street: redact
    city: keep
    state: keep
  accounts:
    id: keep
    customer_id: keep
    account_type: keep
    account_number: last_four
    routing_number: last_four
    balance: keep
  cards:
    id: keep
    account_id: keep
    card_number: partial_card
    brand: keep
  transactions:
    id: keep
    account_id: keep
    amount: keep
    category: keep
    posted_at: keep
