<?php

mem_set('greeting', 'Hello');
store_set('boots', (string) (store_get('boots', '0') + 1));
throw new Exception('the rest of the init script');
