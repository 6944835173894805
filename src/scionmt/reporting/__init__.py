"""Tables, figures and the report page, all drawn from a study's TSV files."""
