{{ config_get("user.user-data", "#cloud-config") }}
