<?php
set_error_handler(function ($level, $message) { echo "$message\n"; });
$object = new stdClass;
try { echo $object . []; } catch (Error $error) { echo $error->getMessage(), "\n"; }
echo [1] . strrev('ab') . [2], "\n";

set_error_handler(function ($level, $message) { throw new Exception($message); });
foreach ([fn() => new $absent, fn() => $absent::call(), fn() => $absent::$property] as $use) {
    try { $use(); } catch (Throwable $error) { echo $error::class, ': ', $error->getMessage(), "\n"; }
}
