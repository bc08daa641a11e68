"""Results for people and other programs: text, spreadsheets and the HTML page."""
