"""The invented two days behind the sample transcripts."""
