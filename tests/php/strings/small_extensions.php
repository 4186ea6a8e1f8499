<?php
require __DIR__ . '/methods.inc';

each_call('ctype_alnum ctype_alpha ctype_cntrl ctype_digit ctype_graph ctype_lower ctype_print ctype_punct ctype_space ctype_upper ctype_xdigit',
    '', 'af', 'AZ', '09', " \t", '!~', "\xE9", 65, -129);
each_call('json_validate', '{"a":[1]}', '{"a":', ['[[1]]', 1], ['"\xFF"', 9, 1]);
echo json_last_error(), ' ', json_last_error_msg(), "\n";
each_call('bcscale', 3, [], -1, 0);
each_call('filter_id', 'validate_ip', 'none');
each_call('filter_list mt_getrandmax getrandmax', []);
$shared = ['12x'];
echo shown([filter_var_array([&$shared], FILTER_SANITIZE_NUMBER_INT), $shared]), FILTER_SANITIZE_STRING, "\n";
echo preg_replace_callback_array(['/a+/' => fn($found) => strlen($found[0]), '/\d/' => fn($found) => "<$found[0]>"], 'baaad 7', count: $count), " $count\n";

srand(5);
echo rand(), ' ', rand(1, 6), "\n";
$fraction = lcg_value();
echo shown([$fraction > 0 && $fraction < 1, strlen(random_bytes(5)), random_bytes(16) === random_bytes(16), random_int(4, 4), in_array(random_int(-1, 1), [-1, 0, 1])]), "\n";
$engine = new Random\Engine\Xoshiro256StarStar(7);
each_method($engine, 'jumpLong generate jump generate');
each_method(new Random\Randomizer($engine), 'shuffleArray', range(1, 8));
