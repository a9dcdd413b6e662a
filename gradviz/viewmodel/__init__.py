"""The Qt model of an open experiment: workers, playback and undo. No widgets."""
