<?php
// NaN is unordered, so a negated comparison is not the opposite comparison, and a float need not equal itself.
foreach (['<', '<=', '>', '>=', '==', '!=', '===', '!==', '<=>'] as $operator) {
    foreach (['$b', '$a', '1', '1.5', 'NAN'] as $right) {
        $test = "\$a $operator $right";
        $ask = eval("return function (\$a, \$b) {
            \$answer = (int) ($test) . (int) !($test);
            if ($test) \$answer .= 't';
            if (!($test)) \$answer .= 'f';
            return \$answer;
        };");
        for ($i = 0; $i < 12; $i++) $ask($i % 3 * 0.75, 0.75);
        echo "$test: ", $ask(NAN, 1.0), ' ', $ask(1.0, NAN), ' ', $ask(NAN, NAN), ' ', $ask(-0.0, 0.0), "\n";
    }
}
