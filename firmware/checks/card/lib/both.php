<?php return 'card';
