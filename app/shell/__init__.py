"""What is around every screen: the loop of actions, the frame and the settings."""
