<?php
require __DIR__ . '/attempt.inc';

foreach (['[1, 2]', '"ab"', 'null', 'false', '1', 'new stdClass'] as $container) {
    foreach (['0', '-3', '4', '"1"', '"1x"', '"x"', '1.5', 'null', 'true', '[]'] as $key) {
        $start = "\$c = $container; \$k = $key;";
        attempt(
            "$start show(isset(\$c[\$k]), empty(\$c[\$k]), \$c[\$k] ?? 'none', \$c[\$k])",
            "$start \$c[\$k] = 'yz'; show(\$c)",
            "$start \$c[\$k] .= 'y'; show(\$c)",
            "$start unset(\$c[\$k]); show(\$c)",
        );
    }
    attempt(...array_map(fn($use) => "\$c = $container; $use; show(\$c)", [
        '$c[] = 1', '$c[0]++', '$c[0][0] = 1', '$c[0]->a = 1', '$r = &$c[0]', '[$a, [$b]] = $c', 'unset($c[0][0])',
    ]));
}
attempt('$a = [PHP_INT_MAX => 1]; $a[] = 2', '$a = [1]; $a[1] = $a; show($a)', '$s = "ab"; $s[0] = ""');
