"""The second game: importing, preparing and offering boards, painting, and scoring solutions."""
