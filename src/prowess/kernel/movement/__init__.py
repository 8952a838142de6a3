"""Stage 10: tactics, navigation, walking and collisions between actors."""
