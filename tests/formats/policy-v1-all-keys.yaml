version: 1
page_rows: 2
schema: true
definitions:
  vips: skip
new_columns: hide
ledgers: [applied]
unless:
  users: is_staff
subset:
  users: {where: "tenant = 0", percent: 100, strict: true}
  plans: needed
  tags: whole
references:
  users.plan_id: plans.id
  tags.(note_id): notes.(id)
  notes.owner_id: {by: owner_type, to: {User: users.id}}
tables:
  applied: {name: keep}
  plans: {id: keep}
  tags: {id: keep, note_id: keep}
  users:
    id: keep
    tenant: keep
    plan_id: keep
    is_staff: keep
    login: {mask: token, pattern: 'acct:(.+)'}
    first_name: {mask: fake, kind: first_name}
    full_name: {mask: template, value: "{first_name|upper} {id}"}
    phone: {mask: phone, unless: "phone LIKE '+1800%'"}
    cv: filename
    born: {mask: shift, by: id, days: 180}
    salary: {mask: noise, percent: 10, by: id}
    age: {mask: noise, amount: 3, min: 18, max: 99}
    password: {mask: password, value: staging, kind: bcrypt}
    words: {mask: tsvector, from: {first_name: A}, config: simple}
  notes:
    id: keep
    owner_type: keep
    owner_id: keep
    field: keep
    body: {mask: scrub, label: field, names_in_text: false}
    meta: {mask: json, like: [users]}
