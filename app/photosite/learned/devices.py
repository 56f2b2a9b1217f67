def device_choices() -> dict[str, str]:
    return {}
