<?php
// Each handler destroys or shares the array that is being written to.
$writes = [
    function () { global $a; $a['in']['new'] .= 'x'; },
    function () { global $a; $a['in'][1.5] = 1; },
    function () { global $a; $a['in']['new']['deeper']++; },
];
$handlers = [
    function () { $GLOBALS['a'] = null; },
    function () { $GLOBALS['a']['in'] = range(1, 3); },
    function () { $GLOBALS['copy'] = $GLOBALS['a']['in']; },
];
foreach ($writes as $write) {
    foreach ($handlers as $handler) {
        [$a, $copy] = [['in' => ['old' => 1]], null];
        set_error_handler($handler);
        $write();
        echo json_encode([$a, $copy]), "\n";
    }
}
