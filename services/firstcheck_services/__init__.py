"""The scorer, the evaluation service, the web page and the server they share."""
