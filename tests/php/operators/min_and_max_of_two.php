<?php
foreach ([[NAN, 1], [1, NAN], [NAN, 1.5], [1.5, NAN], [1, 1.0], [1.0, 1], ['1', 1], [0.0, -0.0], [NAN, 'a'], [2, 3]] as [$a, $b]) {
    echo var_export(min($a, $b), true), ' ', var_export(max($a, $b), true), "\n";
}
