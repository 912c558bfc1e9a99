"""Cases: what the marker declares, the material behind it, and the prompt made from both."""
