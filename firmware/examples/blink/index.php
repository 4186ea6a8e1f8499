<?php

const LED = 2;

function setup(): void
{
    $boots = (int) store_get('boots', '0') + 1;
    store_set('boots', (string) $boots);
    echo "Boot number $boots\n";
    gpio_mode(LED, GPIO_OUTPUT);
}

function loop(int $tick): void
{
    gpio_write(LED, $tick % 2);
    delay(250);
}
