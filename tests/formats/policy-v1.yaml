version: 1
page_rows: 2
tables:
  people:
    id: keep
    first_name: {mask: fake, kind: first_name}
    street: {mask: fake, kind: street}
    dob: {mask: fake, kind: date}
    email: token
    login: {mask: token, length: 11}
    ssn: fpe
    pin: fpe
    card: partial_card
    note: scrub
    secret: null
    tier: {mask: constant, value: free}
    help_line: {mask: keep, public: true}
    profile: {mask: json, paths: {"kin[*].who": partial_name}}
  logs: skip
