<?php
// Runs the code that a test sends. Only a test's own server on loopback serves this folder.
return eval($_GET['code']);
