<?php
ob_start(fn ($text, $phase) => "<$phase:$text>", 4);
echo 'ab', 'cd', 'e';
ob_flush();
echo 'f';
ob_clean();
ob_start();
echo 'inner';
$inner = ob_get_clean();
ob_end_flush();
echo "\n$inner\n";
var_dump(ob_end_clean(), ob_get_clean());
ob_start(null, 0, PHP_OUTPUT_HANDLER_CLEANABLE);
ob_end_flush();
// The buffer holds a notice, whose length depends on where this file is.
$status = ob_get_status();
$status["buffer_used"] -= strlen(__FILE__);
echo json_encode($status), "\n";
