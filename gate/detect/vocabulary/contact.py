"""Ways to reach someone, and where they are."""

from gate.detect.vocabulary.entry import Entry, each

# fmt: off
CONTACT = (
    Entry("email", "email", "email email_address mail_address correo courriel",
          "mail bcc cc_list reply_to mail_from mail_to",
          "from to cc sender recipient receiver address from_field to_field envelope_from return_path",
          "messages"),
    Entry("email", "email", "", owned="email_id mail_id", owners="persons"),  # as they say in India
    Entry("phone", "phone",
          "phone telephone cell_phone msisdn mobile_number cell_number contact_number emergency_number "
          "sms_number fax landline whatsapp telefon telefono telefone celular telepon no_hp no_telp nomor_hp "
          "telefoon",
          "mobile gsm mob mob_number ph_no cellular tel telecom caller_id work_cell home_cell office_contact",
          "cell pager home_number office_number work_number alternate_number"),
    Entry("contact", "address", "", "contact_info contact_details contact_information vcard",
          "value contact url", "contacts"),
    Entry("contact", "address", "", owned="contact", owners="reached"),
    Entry("phone", "phone", "",
          owned="from to from_number to_number sender_number recipient_number caller callee", owners="calls"),
)

ADDRESS = (
    Entry("street", "address",
          "street address_line house_number po_box strasse direccion endereco indirizzo logradouro alamat "
          "domicilio calle bairro",
          "address addr adresse apartment place_of_residence",
          "line apt suite unit subunit building flat floor house box_number landmark content road door "
          "block unit_number area complement details text formatted", "addresses"),
    Entry("street", "address", "", owned="line_one line_two line_three", owners="places"),
    Entry("gps", "gps", "", owned="long", owners="places"),
    Entry("street", "address", "", owners="rides",
          owned=each("pickup dropoff drop destination", "location point text")),
    Entry("postcode", "address",
          "post_code postal_code zip_code postleitzahl codigo_postal code_postal eircode kode_pos",
          "zip postal plz cep", "pin_code", "addresses"),
    Entry("postcode", "address", "", owned="pin_code"),  # in India
    Entry("street", "address", "", owned="apt house"),
    Entry("city", "address", "", "home_town delivery_city residence_location",
          "city town suburb village locality district neighborhood neighbourhood municipality place",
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
