<?php

// Arrays used as records: building, grouping and sorting them.

function loadOrders(int $count, int $seed): array
{
    $regions = ['north', 'south', 'east', 'west'];
    $orders = [];
    for ($id = 1; $id <= $count; $id++) {
        $seed = $seed * 48271 % 2147483647;
        $orders[] = [
            'id' => $id,
            'customer' => 'c' . $seed % 150,
            'region' => $regions[($seed >> 8) % 4],
            'status' => $seed % 11 ? 'paid' : 'refunded',
            'amount' => ($seed >> 4) % 20000 / 100,
        ];
    }
    return $orders;
}

function bestCustomers(array $orders): array
{
    $groups = [];
    foreach ($orders as $order) {
        if ($order['status'] !== 'paid') {
            continue;
        }
        ['region' => $region, 'customer' => $customer] = $order;
        $groups[$region][$customer] ??= ['customer' => $customer, 'orders' => 0, 'revenue' => 0];
        $groups[$region][$customer]['orders']++;
        $groups[$region][$customer]['revenue'] += $order['amount'];
    }
    $best = [];
    foreach ($groups as $region => $customers) {
        usort($customers, fn ($a, $b) => $b['revenue'] <=> $a['revenue'] ?: strcmp($a['customer'], $b['customer']));
        $best[$region] = array_slice($customers, 0, 3);
    }
    ksort($best);
    return $best;
}

$scale = (float) ($argv[1] ?? 1);
$revenue = 0;
for ($day = 1; $day <= 480 * $scale; $day++) {
    foreach (bestCustomers(loadOrders(3000, $day)) as $customers) {
        $revenue += array_sum(array_column($customers, 'revenue'));
    }
}
printf("%.2f\n", $revenue);
