"""What the user chose: the settings file, prices, time ranges and filters."""
