<?php
set_error_handler(function ($level, $message, $file, $line) {
    echo "[$level $message at $line, reporting ", error_reporting(), "]\n";
    return $level !== E_USER_NOTICE;
}, E_ALL & ~E_USER_DEPRECATED);
echo $missing, @$silenced;
trigger_error('declined');
trigger_error('not subscribed', E_USER_DEPRECATED);
set_error_handler(fn ($level, $message) => throw new ErrorException($message, 0, $level));
try { @$missing; } catch (ErrorException $error) { echo $error->getSeverity(), ' ', error_reporting(), "\n"; }
restore_error_handler();
restore_error_handler();
@$quiet;
echo error_get_last()['message'], "\n";
