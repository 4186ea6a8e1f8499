<?php
// Each operator gets a function of its own for each pair of types, so that its trace is specialised for that pair.
set_error_handler(function ($level, $message) { $GLOBALS['said'] .= '!'; });

function show(string $parameters, string $body, array $lefts, array $rights) {
    // The same source would be the same function, with all that it has seen.
    static $number = 0;
    $number++;
    $function = eval("return function ($parameters) { $body }; // $number");
    $GLOBALS['said'] = '';
    foreach ($lefts as $index => $left) {
        try {
            echo ' ', is_array($result = $function($left, $rights[$index])) ? json_encode($result) : var_export($result, true);
        } catch (Error $error) {
            echo ' ', $error::class;
        }
    }
    echo $GLOBALS['said'], "\n";
}

$lefts = ['int' => [12, 18, -24, 30, PHP_INT_MAX], 'float' => [4.0, 6.0, -8.0, 2.0, 0.5], 'string' => ['8', '6', '4', '12', '1e1']];
$rights = ['int' => [2, 3, 4, 5, 2], 'float' => [2.0, 4.0, 1.0, 2.0, -0.0], 'string' => ['2', '3', '4', '12', '10']];
$pairs = [['int', 'int'], ['int', 'float'], ['float', 'int'], ['float', 'float'], ['string', 'string']];
foreach (['+', '-', '*', '/', '%', '**', '<<', '>>', '&', '|', '^', '.', '<=>', '===', '==', '<', '<='] as $operator) {
    foreach ($pairs as [$left, $right]) {
        echo "$left $operator $right:";
        $body = match ($operator) {
            '===', '==', '<', '<=' => "\$r = [\$a $operator \$b, !(\$a $operator \$b)];
                if (\$a $operator \$b) \$r[] = 1; if (!(\$a $operator \$b)) \$r[] = 0; return \$r;",
            default => "return \$a $operator \$b;",
        };
        show('$a, $b', $body, $lefts[$left], $rights[$right]);
    }
}

class Box { public $value; public static $shared; }
$places = [
    '$r = &$a; return [%s];' => '$r',
    '$list = [$a]; return [%s];' => '$list[0]',
    '$box = new Box; $box->value = $a; return [%s];' => '$box->value',
    'Box::$shared = $a; return [%s];' => 'Box::$shared',
];
foreach ($places as $body => $place) {
    echo "string $place .= \$b:";
    show('$a, $b', sprintf($body, "$place .= \$b, $place"), $lefts['string'], $rights['int']);
    $updates = array_map(fn($operator) => "$place $operator= \$b", ['', '+', '-', '*', '/', '%', '**', '<<', '>>', '&', '|', '^', '.']);
    foreach ([...$updates, "$place = &\$b", "++$place", "--$place", "$place++", "$place--"] as $update) {
        echo "$update:";
        show('$a, $b', sprintf($body, "$update, $place"), $lefts['int'], $rights['int']);
    }
}

foreach (['(int)', '(float)', '(string)', '(array)', '(array) (object) (object)', '~'] as $cast) {
    foreach ($lefts + ['array' => [[1], [2], [3], [4], []]] as $type => $values) {
        echo "$cast $type:";
        show('$a, $b', "return $cast \$a;", $values, $values);
    }
}

$boxes = array_map(function ($value) { $box = new Box; $box->value = $value; return $box; }, [1, 0, 2, 0, null]);
[$numbers, $lists, $keys] = [[1, 0, 2, 0, null], [[1], [0], [2], [0], [null]], [0, 0, 1, 0, 0]];
$questions = [
    '(bool) $a' => $numbers, 'is_int($a)' => $numbers, 'isset($a)' => $numbers, 'empty($a)' => $numbers,
    'isset($a[$b])' => $lists, 'empty($a[$b])' => $lists, 'array_key_exists($b, $a)' => $lists,
    'isset($a->value)' => $boxes, 'empty($a->value)' => $boxes, '$a instanceof Box' => [...array_slice($boxes, 1), new stdClass],
];
foreach ($questions as $question => $values) {
    echo "$question:";
    show('$a, $b', "\$r = [$question, !($question)]; if ($question) \$r[] = 1; if (!($question)) \$r[] = 0; return \$r;", [...$values, ...$values], [...$keys, ...$keys]);
}
