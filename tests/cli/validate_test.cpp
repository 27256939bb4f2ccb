#include "cli/places_job.hpp"
#include "harness/meuse.hpp"

namespace idwgrid::test {

TEST_CASE("validate predicts each point from the others") {
  const PlacesJob job;
  const std::string line = "validate ./in.csv --neighbors 1";
  CHECK(job.table(line) ==
        "x,y,z_observed,z_predicted,z_residual\n0,0,10,20,-10\n1,0,20,10,10\n3,0,40,20,20\n");
  for (const char* scheme : {"", " --folds 3"}) {
    const CPLJSONObject result = job.results(line + scheme)[0];
    CHECK(result.GetString("value") == "z");
    CHECK(result.GetInteger("n") == 3);
    check_columns_agree(
        {result.GetDouble("rmse"), result.GetDouble("mae"), result.GetDouble("bias")},
        {std::sqrt(200.0), 40.0 / 3, -20.0 / 3});
  }
  CHECK(summary(job.run(line + " --json")).GetArray("worst")[0].GetDouble("x") == 3);
}

TEST_CASE("validate ranks the meuse models with gstat's figures") {
  const PlacesJob job;
  job.write("meuse.csv", meuse_table());
  const std::string line = "validate ./meuse.csv --value zinc ";
  const std::string text = job.run(line + "--power 1,2,3").out;
  CHECK_THAT(text, mentions("332.650404"));
  CHECK(text.find("257.545975") < text.find("278.273379"));
  CHECK(text.find("278.273379") < text.find("332.650404"));
  CHECK(job.results(line + "--value lead --power 1,2 --neighbors 8,12,all").Size() == 12);

  const CPLJSONObject best =
      job.results(line + "--power 3,auto,4 --plot ./plot.png -o ./r.gpkg")[0];
  CHECK(best.GetDouble("power") > 3);
  CHECK(best.GetDouble("power") < 4);
  CHECK(contents(job / "plot.png").starts_with("\x89PNG"));

  const std::string folded = job.table(line + "--folds 5 --seed 7");
  CHECK(folded == job.table(line + "--folds 5 --seed 7"));
  CHECK(folded != job.table(line + "--folds 5 --seed 8"));
}

TEST_CASE("validate doesn't score points of weight 0") {
  const PlacesJob job;
  job.write("weighed.csv", "x,y,z,w\n0,0,10,1\n1,0,999,0\n3,0,40,2\n");
  const CPLJSONObject result = job.results("validate ./weighed.csv --weight w")[0];
  CHECK(result.GetInteger("n") == 2);
  check_columns_agree({result.GetDouble("rmse")}, {30});
}

TEST_CASE("validate scores check points") {
  const PlacesJob job;
  job.write("checks.csv", "east,north,height\n3,1,37\n");
  CHECK(job.results("validate ./in.csv --neighbors 1 --against ./checks.csv")[0].GetDouble(
            "bias") == 3);
}

TEST_CASE("validate warns of duplicates, and of points that it can't score") {
  const PlacesJob job;
  job.write("twice.csv", "x,y,z\n0,0,1\n0,0,1\n5,0,3\n5,0,3\n");
  CHECK_THAT(job.run("validate ./twice.csv").err, mentions("2 of 4 points repeat a location"));
  CHECK(job.results("validate ./twice.csv")[0].GetDouble("rmse", -1) == 0);
  CHECK(job.results("validate ./twice.csv --duplicates mean")[0].GetDouble("rmse") == 2);
  CHECK_THAT(job.run("validate ./in.csv --radius 1").err, mentions("1 of 3 points got no"));
}

TEST_CASE("validate refuses what makes no sense") {
  const PlacesJob job;
  job.check_refused("validate ./in.csv --folds 1", 2, "--folds");
  job.check_refused("validate ./in.csv --folds 4", 2, "3 points");
  job.check_refused("validate ./in.csv --seed 4", 2, "--folds");
  job.check_refused("validate ./in.csv --folds 2 --against ./in.csv", 2, "Keep one");
  job.check_refused("validate ./in.csv --power 1,,2", 2, "--power");
  job.check_refused("validate ./in.csv -o ./in.csv --overwrite", 2, "is the input");
  job.check_refused("validate ./in.csv --radius 0.5 -o ./out.csv", 1, "no point could");
}

TEST_CASE("validate gives gstat's residuals", "[.data]") {
  const PlacesJob job;
  job.write("meuse.csv", meuse_table());
  for (const std::string power : {"1", "2", "3"}) {
    check_columns_agree(
        csv_column(job.table("validate ./meuse.csv --value zinc --power " + power), 4),
        csv_column(contents(data_file("gstat/meuse_zinc_loocv_idp" + power + ".csv")), 4));
  }
  const Words files{data_file("tables/sic97_train.csv"), "--against",
                    data_file("tables/sic97_test.csv")};
  CHECK_THAT(job.run("validate", files).out, mentions("68.728540"));
  check_columns_agree(csv_column(job.table("validate", files), 4),
                      csv_column(contents(data_file("gstat/sic97_test_idp2.csv")), 4));
}

}  // namespace idwgrid::test
