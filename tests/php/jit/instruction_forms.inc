<?php return $n + 1;
