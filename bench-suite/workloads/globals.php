<?php

// Meant to hurt: procedural code that keeps its state in global and static variables.

define('ACCOUNTS', 500);

function next_random()
{
    static $state = 12345;
    $state = $state * 48271 % 2147483647;
    return $state >> 4;
}

function record($event)
{
    $GLOBALS['events'][$event]++;
}

function transfer($from, $to, $amount)
{
    global $balances, $fees, $settings;

    if ($balances[$from] < $amount + $settings['fee']) {
        record('declined');
        return false;
    }
    $balances[$from] -= $amount + $settings['fee'];
    $balances[$to] += $amount;
    $fees += $settings['fee'];
    record('accepted');
    return true;
}

$scale = (float) ($argv[1] ?? 1);
$settings = ['fee' => 1, 'limit' => 400];
$balances = array_fill(0, ACCOUNTS, 5000);
$events = ['accepted' => 0, 'declined' => 0];
$fees = 0;
for ($i = 0; $i < 2400000 * $scale; $i++) {
    if (!transfer(next_random() % ACCOUNTS, next_random() % ACCOUNTS, next_random() % $settings['limit'])) {
        $balances[$i % ACCOUNTS] += $fees;
        $fees = 0;
    }
}
echo "{$events['accepted']} accepted, {$events['declined']} declined, richest ", max($balances), "\n";
