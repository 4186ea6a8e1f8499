<?php
// A declaration is traced only once it has run, so in native code it is always a second attempt.
set_error_handler(function ($level, $message) { echo "$message\n"; });
$turn = 0;
again:
const REPEATED = 1;
if (++$turn < 6) goto again;

function declareChild() { class Child extends Absent {} }
for ($turn = 0; $turn < 6; $turn++) {
    try { declareChild(); } catch (Error $error) { echo $error->getMessage(), "\n"; }
}

ini_set('display_errors', '0');
ini_set('log_errors', '0');
register_shutdown_function(function () { echo $GLOBALS['turn'], ': ', strtok(error_get_last()['message'], '('), "\n"; });
for ($turn = 0; $turn < 20; $turn++) {
    if ($turn % 10 == 1) {
        function twice() {}
    }
}
