<?php
// A zone remembers the rule of the period that it was last asked about, which must end exactly at each change.

foreach (['Europe/London', 'America/New_York', 'Australia/Lord_Howe', 'Asia/Tokyo', 'UTC'] as $name) {
    date_default_timezone_set($name);
    $readings = [];
    foreach (array_column((new DateTimeZone($name))->getTransitions(946684800, 2000000000), 'ts') as $change) {
        foreach ([-2, -1, 0, 1, 0, -1, 3600, -3600] as $step) {
            $readings[] = date('c I', $change + $step);
        }
    }
    echo $name, ' ', count($readings), ' ', md5(implode($readings)), "\n";
}
