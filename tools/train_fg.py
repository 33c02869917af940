"""Fit a config's net, and write its cached tops under train.data_cache.cache_dir."""

import experiment

from gcforest.fgnet import FGNet, FGTrainConfig
from gcforest.utils.schema import ConfigError


def main() -> FGNet:
    parser = experiment.parser(__doc__)
    parser.add_argument("--save_outputs", action="store_true", help="write <cache_dir>/<phase>/outputs.pkl")
    args = parser.parse_args()
    config = experiment.read_config(args, "net")
    train_config = FGTrainConfig(config.train or {})
    if args.save_outputs and train_config.data_cache.cache_dir is None:
        raise ConfigError("--save_outputs needs train.data_cache.cache_dir in the config")

    net = FGNet(config.net, train_config.data_cache, config.engine, config.n_jobs)
    net.fit_transform(*experiment.load_data(config), train_config)
    if args.save_outputs:
        for phase in train_config.phases:
            net.save_outputs(phase)
    net.score()
    return net


if __name__ == "__main__":
    with experiment.plain_errors():
        net = main()
