"""Credentials, and what stands for someone online."""

from gate.detect.vocabulary.entry import Entry, each

# Where people have accounts. An id there names the person to anyone who can look it up.
_SERVICES = (
    "google facebook fb twitter github gitlab apple microsoft azure slack discord telegram linkedin okta "
    "auth cognito firebase oauth supabase keycloak stripe paypal braintree square gateway intercom steam "
    "kakao hubspot salesforce"
)

# Nearly every account on these is a person's.
_NETWORKS = (
    "twitter facebook instagram linkedin skype telegram discord tumblr pinterest snapchat tiktok wechat "
    "jabber icq mastodon bluesky viber diaspora"
)

# fmt: off
CREDENTIALS = (
    Entry("password", "password",
          "password passwd pass_phrase passcode security_answer secret_answer recovery_code backup_code",
          "pwd pin otp db_pass", "pass pw salt"),
    Entry("auth_token", "auth_token",
          "api_key secret_key private_key access_key signing_key auth_key encryption_key license_key "
          "session_key client_secret access_token refresh_token auth_token api_token id_token session_token "
          "secret_token access_key_id activation_key confirmation_key feed_key reset_key verification_code "
          "reset_code otp_code",
          "token secret jwt bearer authorization cookie credential"),
    Entry("auth_token", "auth_token", "", owned="tokens", owners="logins"),  # otherwise a count
    Entry("auth_token", "auth_token", "", owned="key value code hash digest seed", owners="secrets"),
)

ONLINE = (
    Entry("username", "username",
          "user_name login_name screen_name logon_name sam_account_name user_principal_name gamertag",
          "host_user smtp_user imap_user remote_user",
          "login login_id handle nick db_user uname logon netid sign_in_name"),
    Entry("social_profile", "username", "", owned="aim", owners="reached"),
    Entry("username", "username", "", owned="handle", owners="identities"),
    Entry("username", "username", "", owned="login", owners="accounts"),
    Entry("username", "username", "", owned="login identifier user", owners="sign_ins"),
    Entry("social_profile", "username", "", owned="author_url author_website", owners="signed"),
    Entry("social_profile", "username", "", "twitter facebook linkedin instagram skype telegram",
          "website homepage www blog github mastodon discord youtube tiktok snapchat pinterest wechat jabber "
          "xmpp icq bluesky qq weibo viber venmo social_profile profile_url identity_url yahoo msn twitch "
          "reddit yim msnm im irc irc_nick gtalk hangouts line_id matrix_id messenger vk vkontakte xing "
          "flickr vimeo soundcloud tumblr myspace foursquare dribbble behance gitlab keybase strava kakao "
          "medium_url viadeo dailymotion lastfm spotify deviantart goodreads stackoverflow researchgate "
          "patreon xbox psn threema mention_name zalo cashapp paypal google_plus instant_messenger web_page "
          "personal_url"),
    Entry("social_profile", "username", "", each(_NETWORKS, "name account profile user tag handle")),
    Entry("social_profile", "username", "", "social_media social_link social_handle social_network_url"),
    Entry("social_profile", "username", "", owned=each(_SERVICES, "profile handle"), owners="persons"),
    Entry("account_id", "id", "",
          "openid orcid social_id provider_uid oauth_id oauth_uid sso_id saml_id ldap_dn ldap_path ldap_uid "
          "external_user_id clerk_user_id external_customer_id remote_user_id provider_user_id "
          "provider_account_id federated_user_id extern_uid payer_id auth_backend_identifier"),
    Entry("account_id", "id", "", owned="uid subject sub external_id remote_id", owners="identities"),
    Entry("account_id", "id", "", owned=each(_SERVICES, "id uid") + " external_identifier", owners="persons"),
    Entry("account_id", "id", "", each(_SERVICES, "user_id customer_id") + " " + each(_NETWORKS, "id uid")),
    Entry("ip", "ip",
          "create_ip write_ip update_ip edit_ip last_view_ip join_ip post_ip ip_address ipv_address "
          "remote_address forwarded_for reg_ip client_ip remote_ip user_ip login_ip",
          "ip ipv client_addr"),
    Entry("ip", "ip", "", owned="hostname remote_host", owners="signed"),
    Entry("mac_address", "mac_address", "mac_address"),
    Entry("device_id", "id", "imei imsi idfa udid advertising_id device_fingerprint"),
    # Postgres keeps samples of every column in pg_stats.
    Entry("sample", "cell", "most_common_val most_common_elems histogram_bounds stavalues"),
    Entry("photo", "photo",
          "avatar profile_picture profile_photo profile_image profile_pic headshot gravatar_id profile_img "
          "id_front id_back selfie", "gravatar",
          "image img thumbnail image_file signature_image"),
    Entry("photo", "photo", "", owned="photo photo_file foto picture picture_file portrait pic photograph",
          owners="pictured"),
)
# fmt: on
