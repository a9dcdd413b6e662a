"""One file a picture. Views draw what the session holds and do no mathematics."""
