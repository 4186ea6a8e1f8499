<?php
if (!str_starts_with($_SERVER['REQUEST_URI'], '/routed')) {
    $from_router = 'set by the router';
    return false;
}
echo $_SERVER['SCRIPT_NAME'], ' ', basename($_SERVER['SCRIPT_FILENAME']), ' ', $_SERVER['PATH_INFO'] ?? '-', "\n";
