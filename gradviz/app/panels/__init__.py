"""The side panel: the settings of the data, the model and the runs."""
