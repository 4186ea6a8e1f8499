<?php
// PHP cannot be kept from the machine's own log, so it does not run this. The lines that are expected have the form that
// the C library's manual gives for LOG_PERROR.
if (ini_get('syslog.socket') === false) {
    exit;
}
$code = <<<'CODE'
    var_dump(openlog('own', LOG_PERROR, LOG_LOCAL3), syslog(LOG_ERR, "two\nlines \e[1m \u{E9}"));
    ini_set('syslog.filter', 'ascii');
    ini_set('error_log', 'syslog');
    error_log("\u{E9}");
    var_dump(closelog(), syslog(LOG_INFO, 'not shown'));
    CODE;
passthru(escapeshellarg(PHP_BINARY) . ' -n -d syslog.socket=/nowhere/log -r ' . escapeshellarg($code) . ' 2>&1');
