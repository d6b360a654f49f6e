"""The models as they run, and the folder that each is saved as."""
