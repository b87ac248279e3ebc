"""What a control room decides. Each function is handed its facts and the time."""
