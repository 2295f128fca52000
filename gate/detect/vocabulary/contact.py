"""Ways to reach someone, and where they are."""

from gate.detect.vocabulary.entry import Entry, each

# fmt: off
CONTACT = (
    Entry("email", "email", "email email_address mail_address",
          "mail eml bcc cc_list reply_to mail_from mail_to",
          "from to cc sender recipient receiver address from_field to_field envelope_from return_path",
          "messages"),
    Entry("email", "email", "", owned="to cc", owners="copied"),
    Entry("email", "email", "", owned="email_id mail_id", owners="persons"),  # as they say in India
    Entry("phone", "phone",
          "phone telephone cell_phone msisdn mobile_number cell_number contact_number emergency_number "
          "sms_number fax landline whatsapp tel_number mobile_tel home_tel work_tel telefax sms_alert_number "
          "sms_reminder_number sms_verification_number sms_notification_number callback_number "
          "daytime_number evening_number hp_number wa_number no_wa no_hp",
          "mobile gsm mob mob_number ph_no cellular tel phn telecom caller_id work_cell home_cell "
          "office_contact",
          "cell pager home_number office_number work_number alternate_number facsimile personal_cell "
          "primary_number secondary_number other_number ph tele sms"),
    Entry("phone", "phone", "", owned="handy portable", owners="reached"),  # in Germany and France
    Entry("phone", "phone", "", owned="from_number to_number", owners="sent"),
    Entry("contact", "address", "", "contact_info contact_details contact_information contact_value vcard",
          "value contact url", "contacts"),
    Entry("contact", "address", "", owned="contact", owners="reached"),
    Entry("phone", "phone", "",
          owned="from to from_number to_number sender_number recipient_number caller callee", owners="calls"),
)

ADDRESS = (
    Entry("street", "address",
          "street address_line house_number po_box home_address postal_address post_address mailing_address "
          "residential_address permanent_address billing_address shipping_address delivery_address "
          "correspondence_address flat_number apartment_number apt_number door_number post_office_box "
          "postbox thoroughfare uprn house_name",
          "address addr residence_history adress addres adr apartment place_of_residence",
          "line apt suite unit subunit building flat floor house box_number landmark content road door block "
          "unit_number area complement details text formatted premise premises estate colony barangay ward "
          "lane avenue plot delivery_instructions directions coordinate",
          "addresses"),
    Entry("street", "address", "", owned="line_one line_two line_three", owners="places"),
    Entry("street", "address", "", owned="number lot room extra additional supplemental", owners="dwellings"),
    Entry("postcode", "address", "", owned="pin cp cap", owners="dwellings"),
    Entry("gps", "gps", "", owned="long", owners="places"),
    Entry("street", "address", "", owners="rides",
          owned=each("pickup dropoff drop destination", "location point text")),
    Entry("postcode", "address",
          "post_code postal_code zip_code pos_code pocztowy_code zip_postal code_postal eircode",
          "zip postal plz cep", "pin_code npa pcode", "addresses"),
    Entry("postcode", "address", "", owned="pin_code"),  # in India
    Entry("postcode", "address", "", owned="cp", owners="reached"),  # in France and Spain
    Entry("street", "address", "", owned="apt house add_line complement"),
    Entry("city", "address", "", "home_town delivery_city residence_location",
          "city town suburb village locality district neighborhood neighbourhood municipality place township "
          "commune parish subdistrict taluk tehsil",
          "addresses"),
    Entry("city", "address", "", "address_location"),
    Entry("state", "address", "", "", "state province county region", "addresses"),
    Entry("country", "address", "", "", "country", "addresses"),
    Entry("gps", "gps",
          "latitude longitude geo_location lat_lng lat_lon lat_long coordinates_long geo_long gps_long",
          "gps gps_coordinates lat lng lon geohash",
          "coordinates coords location last_location last_known_location live_location geo residence"),
)
# fmt: on
